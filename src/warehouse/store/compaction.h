#pragma once

#include "warehouse/store/store.h"

namespace joist::warehouse {

/// Merges the small files at the end of a table, once there are enough of them. Rows keep their
/// positions. If that fails, or the table changes meanwhile, the table stays as it is.
void CompactTail(Store& store, const TableName& name) noexcept;

}  // namespace joist::warehouse
