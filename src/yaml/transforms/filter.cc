#include "yaml/steps/formula_steps.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

Outputs ExpandFilter(const Application& use) {
  const Spec keep = use.config.Require("keep");
  const Formula condition = ParseFormula(keep, use.config, Purpose::kCondition);
  RowStep step = Filtering(condition, keep);
  step.handles_errors = use.handles_errors();
  return ApplyRowStep(use.input(), step);
}

}  // namespace

void AddFilter(Registry& registry) {
  registry.Add({
      .name = "Filter",
      .summary = "Keeps the rows for which a condition is true.",
      .keys = {{"keep", KeyType::kExpression, "The condition.", true},
               LanguageKey(),
               ErrorHandlingKey()},
      .expand = ExpandFilter,
  });
}

}  // namespace joist::yaml
