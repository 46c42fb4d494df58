#include "yaml/steps/formula_steps.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

void KeepRows(const ColumnView& keep, const RowBatch& rows, RowContext& context) {
  std::vector<std::uint32_t> kept(rows.size());
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < kept.size(); ++row) {  // a row with a fault is NULL
    kept[count] = row;
    count += static_cast<int>(!keep.IsNull(row)) & static_cast<int>(keep.Bool(row));
  }
  context.EmitSome(0, rows, std::span(kept).first(count));
}

Outputs ExpandFilter(const Application& use) {
  const Spec keep = use.config.Require("keep");
  const auto check = [keep](const std::string& type) {
    if (type != "BOOL") keep.Fail("`keep` must be a BOOL, not " + type);
  };
  RowStep step = Choice(ParseFormula(keep, use.config, Purpose::kCondition), check, KeepRows);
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
