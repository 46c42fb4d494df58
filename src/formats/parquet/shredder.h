#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "joist/values/column.h"

namespace joist::formats {

/// Some rows of one leaf column, as Parquet stores them.
struct LeafRows {
  const ColumnView& column;
  std::span<const std::int32_t> present;  ///< the rows of `column` that hold the values
  /// One level of each kind for every value, NULL or empty list. No definition levels means that
  /// every value is present, and no repetition levels that the leaf is in no list.
  std::span<const std::uint8_t> definition;
  std::span<const std::uint8_t> repetition;
};

/// Calls `visit` for each leaf beneath `columns`, in the order of the schema, with the rows from
/// `first` up to `end`.
void Shred(std::span<const ColumnView> columns, std::int32_t first, std::int32_t end,
           const std::function<void(const LeafRows&)>& visit);

}  // namespace joist::formats
