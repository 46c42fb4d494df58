#pragma once

#include <functional>
#include <string>
#include <vector>

#include "yaml/expressions/formula.h"
#include "yaml/steps/row_step.h"

// The two kinds of RowStep that evaluate formulas. Neither handles errors until it is told to.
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

}  // namespace joist::yaml
