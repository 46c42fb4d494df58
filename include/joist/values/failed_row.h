#pragma once

#include <optional>
#include <string>

#include "joist/values/scalars.h"

namespace joist {

/// A row that could not be converted or written.
struct FailedRow {
  /// The original as a JSON object, or as a JSON string of its raw text where it did not parse.
  Json failed_row;
  std::string error_message;
  std::optional<std::string> table;
  std::optional<std::string> field;   ///< a path such as `ship.zip`
  std::optional<std::string> source;  ///< `file:line`; absent after a shuffle or a user's Map

  bool operator==(const FailedRow&) const = default;
};

/// One line for a person: `orders.csv:7: field qty: "many" is not an INT64`.
std::string Describe(const FailedRow& row);

}  // namespace joist
