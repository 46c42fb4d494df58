#pragma once

#include <string>
#include <utility>
#include <vector>

#include "yaml/steps/row_step.h"

namespace joist::yaml {

/// A step that keeps the rows for which `condition` is true. It handles no errors.
RowStep Filtering(const Formula& condition, const Spec& where);

using NamedFormulas = std::vector<std::pair<std::string, Formula>>;

/// Rows of just these fields, for an aggregation to use.
Rows ComputeValues(const Rows& input, const NamedFormulas& values, const Spec& where);

}  // namespace joist::yaml
