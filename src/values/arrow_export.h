#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "joist/values/row_batch.h"

// Rows as BigQuery's Storage Read API sends them. ImportBatch is the inverse.
namespace joist {

/// INTERVAL is month_day_nano, and types that Arrow lacks carry a `google:sqlType:*` mark.
std::shared_ptr<arrow::Schema> ToWireSchema(const Schema& schema);

/// `wire_schema` is ToWireSchema of the batch's. Throws Error for an INTERVAL whose hours pass
/// what 64 bits of nanoseconds hold, about 292 years.
std::shared_ptr<arrow::RecordBatch> ToWireBatch(const RowBatch& batch,
                                                const std::shared_ptr<arrow::Schema>& wire_schema);

}  // namespace joist
