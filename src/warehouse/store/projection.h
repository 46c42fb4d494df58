#pragma once

#include <span>
#include <string>

#include "joist/values/schema.h"

namespace joist::warehouse {

/// The fields that `paths` such as `ship.zip` name, in the table's order; all of them if there is
/// no path. Throws ApiError for a path that names nothing.
Schema SelectFields(const Schema& table, std::span<const std::string> paths);

}  // namespace joist::warehouse
