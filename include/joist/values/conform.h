#pragma once

#include "joist/values/row_batch.h"
#include "joist/values/row_demand.h"

namespace joist {

/// Converts a batch to `target`, matching fields by name at every depth. Columns that already
/// have their type are shared, not copied, and a batch that has `target` is returned as it is.
/// A row that does not fit moves to rejected(), with its source, the field's path and the reason.
/// `others` is kRefuse or kIgnore.
RowBatch Conform(const RowBatch& batch, const SchemaPtr& target, OtherColumns others);

/// Moves to rejected() the rows with a value that its own type does not allow: invalid UTF-8,
/// JSON or WKT, a date past the year 9999. For columns that no text parser made.
RowBatch CheckValues(const RowBatch& batch);

}  // namespace joist
