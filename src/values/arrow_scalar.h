#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>

#include "joist/values/column.h"
#include "values/text.h"

namespace joist {

/// Appends a value that is neither NULL nor nested to a column of the type that ImportField gives,
/// or returns why that type cannot hold it.
Problem AppendArrowScalar(const arrow::ArrayData& data, std::int64_t row, ColumnBuilder& column);

}  // namespace joist
