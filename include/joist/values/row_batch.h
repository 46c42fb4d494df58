#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "joist/values/column.h"
#include "joist/values/failed_row.h"
#include "joist/values/schema.h"

namespace arrow {
class RecordBatch;
class Schema;
}  // namespace arrow

namespace joist {

/// Where the rows of a batch came from.
struct Origin {
  /// Turns a position into `file:line`. Called only for failed rows, and from any thread, so it
  /// may be slow. Empty when the rows have no source.
  std::function<std::string(std::uint32_t position)> describe;
  /// One position for each row. Empty means that a row's position is its index.
  std::vector<std::uint32_t> positions;
};

/// Rows of one schema as Arrow columns. Immutable, and cheap to copy.
class RowBatch {
 public:
  /// `columns` must have the Arrow types of `schema`, as column.h lays them out.
  RowBatch(SchemaPtr schema, std::shared_ptr<arrow::RecordBatch> columns, Origin origin = {},
           std::vector<FailedRow> rejected = {});

  std::int64_t size() const { return data_->size; }
  const SchemaPtr& schema() const { return data_->schema; }
  const ColumnView& column(std::size_t index) const { return data_->views[index]; }
  std::span<const ColumnView> columns() const { return data_->views; }
  const std::shared_ptr<arrow::RecordBatch>& arrow() const { return data_->columns; }

  const Origin& origin() const { return data_->origin; }
  std::optional<std::string> SourceOf(std::int64_t row) const;

  /// Rows that failed on the way here. They ride with the batch to the step that reports them.
  const std::vector<FailedRow>& rejected() const { return data_->rejected; }
  /// Throws Error for the first rejected row, if there is one.
  void ThrowIfRejected() const;

  /// The given rows, with their source positions, and every rejected row.
  RowBatch Take(std::span<const std::uint32_t> rows) const;

  /// Rows from `begin` up to `end`, without a copy. The rejected rows go with row 0.
  RowBatch Slice(std::int64_t begin, std::int64_t end) const;

  bool SharesDataWith(const RowBatch& other) const { return data_ == other.data_; }

 private:
  struct Data {
    std::int64_t size;
    SchemaPtr schema;
    std::shared_ptr<arrow::RecordBatch> columns;
    Origin origin;
    std::vector<FailedRow> rejected;
    std::vector<ColumnView> views;
  };

  std::shared_ptr<const Data> data_;
};

/// Builds batches a row at a time: append one value to each column, then keep or discard the row.
/// Finish a batch well before a column holds 2 GB.
class RowBatchBuilder {
 public:
  explicit RowBatchBuilder(SchemaPtr schema);

  const SchemaPtr& schema() const { return schema_; }
  std::int64_t size() const { return size_; }
  std::size_t bytes() const;
  ColumnBuilder& column(std::size_t index) { return columns_[index]; }
  std::span<ColumnBuilder> columns() { return columns_; }

  void KeepRows(std::int64_t count = 1) { size_ += count; }
  /// Undoes whatever was appended since the last row kept.
  void DiscardRow();

  /// Leaves the builder empty and ready for more.
  RowBatch Finish(Origin origin = {}, std::vector<FailedRow> rejected = {});

 private:
  SchemaPtr schema_;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  std::vector<ColumnBuilder> columns_;
  std::int64_t size_ = 0;
};

}  // namespace joist
