#pragma once

#include <arrow/type_fwd.h>

#include "joist/values/row_batch.h"

// Arrow data from elsewhere (Parquet files, Storage Read, DuckDB) as rows.
namespace joist {

/// The BigQuery types that hold every value of the Arrow ones. A map is an array of `key` and
/// `value`, and a list in a list is wrapped in a STRUCT with one member, `list`. Honours the
/// `google:sqlType:*` marks. Throws Error, naming the field, for a type with no counterpart.
Schema ImportSchema(const arrow::Schema& schema);
Field ImportField(const arrow::Field& field);

/// The batch under `schema`, which has a field for each column, in order: ImportSchema's result,
/// or the types that the columns are known to have. Columns laid out as Joist's are shared.
/// A row that cannot be held exactly (nanoseconds, a NULL in a list) moves to rejected(). Ranges
/// and the syntax of text are not checked: call CheckValues on data that is not trusted.
RowBatch ImportBatch(const arrow::RecordBatch& batch, const SchemaPtr& schema, Origin origin = {});

}  // namespace joist
