#include <fmt/format.h>

#include <algorithm>

#include "yaml/steps/formula_steps.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

struct Routes {
  Spec by;
  std::vector<std::string> tags;
  std::optional<std::size_t> unknown;  // among the tags

  void operator()(const ColumnView& names, const RowBatch& rows, RowContext& context) const {
    std::vector<std::vector<std::uint32_t>> chosen(tags.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      if (context.faults.Has(row)) continue;
      const auto found = names.IsNull(row) ? tags.end() : std::ranges::find(tags, names.Text(row));
      if (found != tags.end() || unknown) {
        chosen[found != tags.end() ? found - tags.begin() : *unknown].push_back(row);
      } else {
        const std::string shown = names.IsNull(row) ? "NULL" : fmt::format("{:?}", names.Text(row));
        context.faults.Add(row, fmt::format("ValueError: {} is not among the outputs", shown), by);
      }
    }
    for (std::size_t i = 0; i < tags.size(); ++i) context.EmitSome(i, rows, chosen[i]);
  }
};

Routes ReadRoutes(const Spec& config) {
  Routes routes{config.Require("by")};
  const auto add = [&](const std::string& tag) {
    const std::size_t index = std::ranges::find(routes.tags, tag) - routes.tags.begin();
    if (index == routes.tags.size()) routes.tags.push_back(tag);
    return index;
  };
  std::ranges::for_each(config.Require("outputs").Texts(), add);
  if (routes.tags.empty()) config.Require("outputs").Fail("expected at least one output");
  if (const Spec* unknown = config.Find("unknown_output")) routes.unknown = add(unknown->Text());
  return routes;
}

Outputs ExpandPartition(const Application& use) {
  const Routes routes = ReadRoutes(use.config);
  const auto check = [by = routes.by](const std::string& type) {
    if (type != "STRING") by.Fail("`by` must be a STRING, not " + type);
  };
  RowStep step = Choice(ParseFormula(routes.by, use.config), check, routes);
  step.demand = [demand = step.demand](RowDemand downstream) {
    downstream.takes_rejected = false;  // such a row has no output of its own
    return demand(downstream);
  };
  step.handles_errors = use.handles_errors();
  step.tags = routes.tags;
  return ApplyRowStep(use.input(), step);
}

}  // namespace

void AddPartition(Registry& registry) {
  using enum KeyType;
  registry.Add({
      .name = "Partition",
      .summary = "Sends each row to one of several outputs, which are read as `Name.output`.",
      .keys = {{"by", kExpression, "The name of the row's output.", true},
               {"outputs", kTexts, "The outputs' names.", true},
               {"unknown_output", kText,
                "The output for NULL and any other name. Without it, such a row is bad."},
               LanguageKey(),
               ErrorHandlingKey()},
      .expand = ExpandPartition,
  });
}

}  // namespace joist::yaml
