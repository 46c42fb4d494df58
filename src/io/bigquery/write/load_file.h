#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "formats/parquet/parquet_writer.h"
#include "joist/values/row_batch.h"

namespace joist::bigquery {

enum class LoadFormat { kParquet, kJsonLines };

/// The format in which BigQuery loads every value of the schema, if there is one.
std::optional<LoadFormat> LoadFormatFor(const Schema& schema);

/// The part of a load job's configuration that describes files written by LoadFile.
nlohmann::json DescribeLoadFiles(const Schema& schema);

/// Writes rows in the format that LoadFormatFor gives.
class LoadFile {
 public:
  /// Error messages call the file `name`.
  LoadFile(const SchemaPtr& schema, std::shared_ptr<arrow::io::OutputStream> sink,
           std::string name);

  void Write(const RowBatch& batch);
  /// The sink stays open.
  void Finish();
  /// Whether going on would take ever more memory.
  bool full() const { return parquet_ && parquet_->has_large_footer(); }
  std::int64_t rows() const { return rows_; }

 private:
  std::shared_ptr<arrow::io::OutputStream> sink_;
  std::string name_;
  std::optional<formats::ParquetWriter> parquet_;
  std::string lines_;
  std::int64_t rows_ = 0;
};

}  // namespace joist::bigquery
