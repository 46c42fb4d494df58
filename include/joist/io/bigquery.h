#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "joist/model/pcollection.h"
#include "joist/model/rows.h"
#include "joist/values/failed_row.h"
#include "joist/values/row.h"
#include "joist/values/schema.h"

// Reading and writing BigQuery tables. A table is `project:dataset.table`, `project.dataset.table`
// or, in the default project, `dataset.table`. The project `local` is the local warehouse.
//
// These transforms take the pipeline options --project, --warehouse, --temp_location,
// --bigquery_endpoint, --bigquery_storage_endpoint and --gcs_endpoint.
namespace joist::bigquery {

struct ReadOptions {
  /// Exactly one of `table` and `query`, which is GoogleSQL.
  ValueProvider<std::string> table;
  ValueProvider<std::string> query;
  /// Of a table: the top-level columns to read, in the order wanted. Empty means all.
  ValueProvider<std::vector<std::string>> fields;
  /// Of a table: a GoogleSQL condition, as in WHERE.
  ValueProvider<std::string> row_restriction;
  /// How many parts may be read at once; 0 leaves it to BigQuery. With 1, rows come in the order
  /// of the query's ORDER BY, as far as the next shuffle.
  int max_streams = 0;
};

enum class Method { kFileLoads, kStreamingInserts, kStorageWriteApi, kStorageApiAtLeastOnce };
enum class CreateDisposition { kCreateIfNeeded, kCreateNever };
enum class WriteDisposition { kWriteEmpty, kWriteAppend, kWriteTruncate };
enum class SchemaUpdateOption { kAllowFieldAddition, kAllowFieldRelaxation };

// Each reads Beam's name, such as WRITE_APPEND, in any letter case, or throws UsageError.
Method ParseMethod(std::string_view name);
CreateDisposition ParseCreateDisposition(std::string_view name);
WriteDisposition ParseWriteDisposition(std::string_view name);
SchemaUpdateOption ParseSchemaUpdateOption(std::string_view name);

/// How many rows may fail before a write commits nothing.
struct FailedRowLimit {
  double amount = 0;
  bool is_percent = false;  ///< of all rows

  /// Reads `100` or `0.5%`. Throws UsageError.
  static FailedRowLimit Parse(std::string_view text);
};

struct WriteOptions {
  ValueProvider<std::string> table;
  /// For a table that is created or replaced, and by default that of the input. An existing
  /// table's own schema always decides how values are converted.
  ValueProvider<std::optional<Schema>> schema;
  Method method = Method::kFileLoads;
  CreateDisposition create_disposition = CreateDisposition::kCreateIfNeeded;
  WriteDisposition write_disposition = WriteDisposition::kWriteEmpty;
  std::vector<SchemaUpdateOption> schema_update_options;
  /// Needs a step that reads WriteResult::failed_rows.
  std::optional<FailedRowLimit> max_failed_rows;
};

struct WriteResult {
  /// Rows that the table cannot take. If no step reads these, the first one fails the run. If any
  /// does, the table is committed only after every step downstream of them has finished.
  PCollection<FailedRow> failed_rows;
};

/// The expansion of Read.
PCollection<Row> ReadRows(Pipeline& pipeline, const ReadOptions& options);

/// Reads a table or the result of a query, as rows or as structs. Only the columns that are used
/// are fetched. Reports the counter `rows_read`.
template <class T = Row>
class Read {
 public:
  explicit Read(ReadOptions options) : options_(std::move(options)) {}

  std::string_view name() const { return "ReadFromBigQuery"; }
  auto Expand(Pipeline& pipeline) const { return ReadRows(pipeline, options_) | FromRows<T>(); }

 private:
  ReadOptions options_;
};

/// Writes bounded rows or structs to one table, whole or not at all. Nothing is committed if every
/// row fails. Reports the counters `rows_written` and `rows_failed`.
class Write {
 public:
  explicit Write(WriteOptions options) : options_(std::move(options)) {}

  std::string_view name() const { return "WriteToBigQuery"; }
  WriteResult Expand(PCollection<Row> rows) const;

  template <class T>
  auto Expand(PCollection<T> structs) const {
    if constexpr (internal::CheckHasSchema<T>()) {
      return Expand(structs | ToRows());
    } else {
      return internal::Invalid();
    }
  }

 private:
  WriteOptions options_;
};

}  // namespace joist::bigquery
