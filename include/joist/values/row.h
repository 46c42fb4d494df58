#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "joist/values/coder.h"
#include "joist/values/row_batch.h"
#include "joist/values/struct_columns.h"

namespace joist {

/// One row of a schema known only at run time. It keeps its whole batch alive.
class Row {
 public:
  Row(RowBatch batch, std::int64_t index) : batch_(std::move(batch)), index_(index) {}

  const Schema& schema() const { return *batch_.schema(); }

  /// Throws Error if there is no such column, it has another type, or it is NULL and T is not a
  /// std::optional.
  template <class T>
  T Get(std::string_view name) const {
    static_assert(internal::IsColumn<T>(), "joist::Row::Get: this type has no BigQuery type");
    static const Field wanted = internal::FieldOf<T>("");
    return internal::ReadValue<T>(Column(name, wanted), index_);
  }

  /// A JSON object, as exports spell it.
  std::string ToJson() const;

  const RowBatch& batch() const { return batch_; }
  std::int64_t index() const { return index_; }
  void Seek(std::int64_t index) { index_ = index; }

 private:
  const ColumnView& Column(std::string_view name, const Field& wanted) const;

  RowBatch batch_;
  std::int64_t index_;
};

/// Keeps the schema, the values and the rejected rows. Source positions stay behind.
template <>
struct Coder<RowBatch> {
  static void Encode(const RowBatch& rows, Encoder& out);
  static RowBatch Decode(Decoder& in);
  static std::size_t HeapBytes(const RowBatch& rows);
};

template <>
struct Coder<Row> {
  static void Encode(const Row& row, Encoder& out);
  static Row Decode(Decoder& in);
  /// Its share of the batch.
  static std::size_t HeapBytes(const Row& row);
};

template <>
struct Coder<SchemaPtr> {
  static void Encode(const SchemaPtr& schema, Encoder& out);
  static SchemaPtr Decode(Decoder& in);
};

namespace internal {

/// Appends a value's bytes, which are equal for equal values of a type and for no others.
void EncodeCell(const ColumnView& column, std::int64_t row, Encoder& out);
void DecodeCell(Decoder& in, ColumnBuilder& column);

}  // namespace internal
}  // namespace joist
