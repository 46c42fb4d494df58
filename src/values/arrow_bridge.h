#pragma once

#include <arrow/result.h>
#include <arrow/status.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <string_view>
#include <utility>

#include "joist/values/schema.h"

namespace joist {

/// The Arrow type that holds a field in a RowBatch.
std::shared_ptr<arrow::Field> ToArrow(const Field& field);
std::shared_ptr<arrow::Schema> ToArrow(const Schema& schema);

/// The same buffers under a type of the same layout, whose names or nullability may differ.
std::shared_ptr<arrow::ArrayData> Retype(const arrow::ArrayData& data,
                                         const std::shared_ptr<arrow::DataType>& type);

/// Throws Error for a failed status, as `context: cause`.
void Check(const arrow::Status& status, std::string_view context = {});

template <class T>
T Unwrap(arrow::Result<T> result, std::string_view context = {}) {
  Check(result.status(), context);
  return std::move(result).ValueUnsafe();
}

}  // namespace joist
