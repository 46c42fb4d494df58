#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "yaml/expressions/formula.h"
#include "yaml/steps/row_step.h"

// The steps that evaluate formulas. None handles errors until it is told to.
namespace joist::yaml {

/// A step whose output has a field for each evaluator that `bind` gives. `where` takes the blame
/// for a name that comes twice. It demands all fields.
RowStep Projection(const std::function<std::vector<Evaluator>(const SchemaPtr&)>& bind,
                   const Spec& where);

/// Emits rows by their `values`, which are NULL where the formula failed.
using Chooser = std::function<void(const ColumnView& values, const RowBatch&, RowContext&)>;

/// A step that passes rows on with their fields unchanged, as a formula's value decides. `check`
/// gets that value's type as DescribeType spells it, and throws SpecError if it will not do.
RowStep Choice(const Formula& formula, const std::function<void(const std::string& type)>& check,
               const Chooser& choose);

/// A step that keeps the rows for which `condition` is true.
RowStep Filtering(const Formula& condition, const Spec& where);

using NamedFormulas = std::vector<std::pair<std::string, Formula>>;

/// Rows of just these fields, for an aggregation to use.
Rows ComputeValues(const Rows& input, const NamedFormulas& values, const Spec& where);

}  // namespace joist::yaml
