#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "joist/values/schema.h"

namespace arrow {
struct ArrayData;
class Buffer;
class DataType;
class ResizableBuffer;
}  // namespace arrow

// Reading and building Arrow columns from inlined code, without Arrow's headers.
//
//   type                                  accessor  holds
//   BOOL                                  Bool
//   INT64, TIME, DATETIME, TIMESTAMP      Fixed     std::int64_t, or the struct of scalars.h
//   FLOAT64, DATE, NUMERIC, BIGNUMERIC    Fixed     double, Date, Numeric, BigNumeric
//   STRING, BYTES, JSON, GEOGRAPHY        Text
//   INTERVAL                              Text      `Y-M D H:M:S[.F]`; Arrow's type is too narrow
//   STRUCT, RANGE                         child(i)
//   any REPEATED field                    element()
namespace joist {

/// A column to read. It borrows the field and the data, which must outlive it.
class ColumnView {
 public:
  ColumnView(const Field& field, const arrow::ArrayData& data);

  const Field& field() const { return *field_; }
  /// True for a REPEATED field, and false for its element().
  bool is_list() const { return is_list_; }
  bool may_have_nulls() const { return validity_ != nullptr; }

  bool IsNull(std::int64_t row) const { return validity_ != nullptr && !Bit(validity_, row); }
  bool Bool(std::int64_t row) const { return Bit(values_, row); }

  template <class T>
  T Fixed(std::int64_t row) const {
    T value;
    std::memcpy(static_cast<void*>(&value), values_ + (offset_ + row) * sizeof(T), sizeof(T));
    return value;
  }

  std::string_view Text(std::int64_t row) const {
    const auto [begin, end] = Bounds(row);
    return {chars_ + begin, static_cast<std::size_t>(end - begin)};
  }

  /// Of a list: the rows of element() that it holds, as [first, second).
  std::pair<std::int32_t, std::int32_t> Bounds(std::int64_t row) const {
    return {Fixed<std::int32_t>(row), Fixed<std::int32_t>(row + 1)};
  }

  const ColumnView& element() const { return children_.front(); }
  const ColumnView& child(std::size_t index) const { return children_[index]; }
  std::span<const ColumnView> children() const { return children_; }

 private:
  ColumnView(const Field& field, const arrow::ArrayData& data, bool is_list,
             std::int64_t parent_offset);

  bool Bit(const std::uint8_t* bits, std::int64_t row) const {
    return ((bits[(offset_ + row) >> 3] >> ((offset_ + row) & 7)) & 1) != 0;
  }

  const Field* field_;
  bool is_list_;
  std::int64_t offset_;
  const std::uint8_t* validity_ = nullptr;
  const std::uint8_t* values_ = nullptr;
  const char* chars_ = nullptr;
  std::vector<ColumnView> children_;
};

/// Growing bytes in Arrow's memory pool, handed to Arrow without a copy.
class ColumnBuffer {
 public:
  ColumnBuffer() = default;
  ColumnBuffer(ColumnBuffer&&) = default;
  ColumnBuffer& operator=(ColumnBuffer&&) = default;

  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  char* data() const { return begin_; }

  /// Makes room for `bytes` more and returns where they go; Advance then keeps some of them.
  char* Reserve(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]] {
      Grow(bytes);
    }
    return end_;
  }
  void Advance(std::size_t bytes) { end_ += bytes; }

  template <class T>
  void Push(const T& value) {
    std::memcpy(Reserve(sizeof(T)), &value, sizeof(T));
    end_ += sizeof(T);
  }

  void Truncate(std::size_t bytes) { end_ = begin_ + bytes; }

  /// Leaves this empty. Its next allocation is sized by what it held.
  std::shared_ptr<arrow::Buffer> Finish();

 private:
  void Grow(std::size_t bytes);

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
  std::size_t expected_size_ = 0;
  std::shared_ptr<arrow::ResizableBuffer> buffer_;
};

/// A column to append to. It checks nothing: values must suit the field, which it borrows.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(const Field& field);

  const Field& field() const { return *field_; }
  /// True for a REPEATED field, and false for its element().
  bool is_list() const { return layout_ == Layout::kList; }
  std::int64_t size() const;

  void AppendBool(bool value) { values_.Push(value); }

  template <class T>
  void AppendFixed(const T& value) {
    values_.Push(value);
  }

  void AppendText(std::string_view text) {
    std::memcpy(ReserveText(text.size()), text.data(), text.size());
    CommitText(text.size());
  }

  /// For text made in place: write up to `bytes` at the result, then commit how many you wrote.
  char* ReserveText(std::size_t bytes) { return chars_.Reserve(bytes + 1); }
  void CommitText(std::size_t bytes) {
    chars_.Advance(bytes);
    values_.Push(static_cast<std::int32_t>(chars_.size()));
  }

  /// Ends a list, after its items were appended to element().
  void CloseList() { values_.Push(static_cast<std::int32_t>(element().size())); }
  /// Ends a STRUCT or RANGE, after one value was appended to each child.
  void CloseStruct() { ++struct_count_; }

  /// A list becomes empty instead, as in BigQuery. A REQUIRED column takes a zero, which is only
  /// right beneath a NULL struct.
  void AppendNull();

  /// Copies one value, nested ones too, from a column of the same type.
  void AppendFrom(const ColumnView& source, std::int64_t row);

  ColumnBuilder& element() { return children_.front(); }
  ColumnBuilder& child(std::size_t index) { return children_[index]; }
  std::span<ColumnBuilder> children() { return children_; }

  /// Drops every value from `rows` on, with what a half-built one left in the children.
  void Truncate(std::int64_t rows);

  /// Of a RANGE whose bounds were just appended: false if its start is not before its end.
  bool LastBoundsAreOrdered() const;

  /// The memory that the values take.
  std::size_t bytes() const;

  /// Leaves the builder empty and ready for more.
  std::shared_ptr<arrow::ArrayData> Finish(const std::shared_ptr<arrow::DataType>& type);

 private:
  enum class Layout { kBool, kFixed, kText, kList, kStruct };

  ColumnBuilder(const Field& field, bool is_list, bool nullable);
  bool has_offsets() const { return layout_ == Layout::kText || layout_ == Layout::kList; }
  std::shared_ptr<arrow::Buffer> FinishValidity(std::int64_t rows);

  ColumnBuffer values_;  // fixed-width values, a byte for each BOOL, or offsets
  ColumnBuffer chars_;
  const Field* field_;
  Layout layout_;
  bool nullable_;
  int width_shift_ = 0;  // log2 of the bytes that a row takes in values_
  std::int64_t struct_count_ = 0;
  std::vector<std::int32_t> null_rows_;  // so that other values pay nothing for validity
  std::vector<ColumnBuilder> children_;
};

}  // namespace joist
