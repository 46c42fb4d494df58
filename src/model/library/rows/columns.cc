#include "model/library/rows/columns.h"

#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "joist/values/suggest.h"

namespace joist::rows {
namespace {

std::vector<std::string> NamesOf(const Schema& schema) {
  std::vector<std::string> names(schema.fields.size());
  std::ranges::transform(schema.fields, names.begin(), &Field::name);
  return names;
}

}  // namespace

const Schema& SchemaOf(const PCollection<Row>& rows) {
  if (const SchemaPtr& schema = *rows.node().schema) return *schema;
  throw UsageError("the rows of step " + rows.node().producer->name +
                   " have no one schema; give them one with SetSchema");
}

std::size_t RequireField(const Schema& schema, const std::string& name) {
  if (const std::optional<std::size_t> index = FindField(schema.fields, name)) return *index;
  const std::vector<std::string> names = NamesOf(schema);
  std::string hint = DidYouMean(name, names);
  if (hint.empty()) hint = fmt::format("; the input has [{}]", fmt::join(names, ", "));
  throw FieldError(name, fmt::format("unknown field {:?}{}", name, hint));
}

bool IsAmong(std::span<const std::string> names, std::string_view name) {
  return std::ranges::any_of(names,
                             [&](const auto& it) { return absl::EqualsIgnoreCase(it, name); });
}

RowDemand AsHints(RowDemand demand) {
  if (demand.schema && demand.others == OtherColumns::kIgnore)
    demand.only = NamesOf(*demand.schema);
  demand.others = OtherColumns::kKeep;
  return demand;
}

void DropHints(RowDemand& demand, const std::function<bool(const Field&)>& unwanted) {
  if (!demand.schema) return;
  Schema hints = *demand.schema;
  std::erase_if(hints.fields, unwanted);
  demand.schema = hints.fields.empty() ? nullptr : Share(std::move(hints));
}

void DemandToCompute(RowDemand& demand, std::span<const std::string> names) {
  DropHints(demand, [&](const Field& field) { return IsAmong(names, field.name); });
  if (demand.only) demand.only->insert(demand.only->end(), names.begin(), names.end());
  demand.computed.insert(demand.computed.end(), names.begin(), names.end());
}

RowDemand DemandOnlyToCompute(const std::optional<std::vector<std::string>>& names) {
  if (!names) return {.computes_with_all = true};
  return {.only = names, .computed = *names};
}

}  // namespace joist::rows
