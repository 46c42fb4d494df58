#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "joist/values/row_batch.h"

namespace joist {

/// Why a value does not fit, and where in it.
struct Fault {
  std::string message;
  std::string field;  ///< the path from the value down; each level puts its name in front

  Fault Within(std::string_view name) && {
    field = field.empty() ? std::string(name) : std::string(name) + '.' + field;
    return std::move(*this);
  }
};

using MaybeFault = std::optional<Fault>;

inline constexpr const char* kMissingRequired = "is REQUIRED but has no value";
inline constexpr const char* kNullElement = "an array cannot hold NULL";

/// The first fault of each row of a batch, gathered a column at a time.
using RowFaults = std::map<std::int64_t, Fault>;

/// `converted`, with the rows that have faults moved to rejected() as `original` spells them.
RowBatch RejectRows(const RowBatch& converted, const RowBatch& original, const RowFaults& faults);

}  // namespace joist
