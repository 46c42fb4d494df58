#include "model/library/rows/aggregation.h"

#include <algorithm>

#include "joist/model/pipeline.h"
#include "model/library/rows/columns.h"
#include "model/library/rows/keys.h"
#include "model/library/rows/shards.h"

namespace joist {
namespace rows {
namespace {

void FindUsed(const Schema& input, AggregationPlan& plan) {
  Schema schema;
  const auto use = [&](std::size_t index) {
    const std::size_t place = std::ranges::find(plan.used, index) - plan.used.begin();
    if (place == plan.used.size())
      schema.fields.push_back(input.fields[plan.used.emplace_back(index)]);
    return place;
  };
  for (const std::size_t index : plan.in_input.keys) plan.in_used.keys.push_back(use(index));
  for (const std::size_t index : plan.in_input.values) plan.in_used.values.push_back(use(index));
  plan.used_schema = Share(std::move(schema));
}

AggregationPlan PlanAggregation(const AggregateOptions& options, const Schema& input) {
  AggregationPlan plan{{FindKeys(input, options.group_by, KeyUse::kGroup)}};
  Schema output;
  for (const std::size_t index : plan.in_input.keys) output.fields.push_back(input.fields[index]);
  for (const Aggregation& aggregation : options.aggregations) {
    plan.in_input.values.push_back(RequireField(input, aggregation.field));
    plan.aggregates.emplace_back(aggregation.fn, input.fields[plan.in_input.values.back()],
                                 aggregation.output);
    output.fields.push_back(plan.aggregates.back().field());
  }
  FindUsed(input, plan);
  output.Validate();
  plan.output = Share(std::move(output));
  return plan;
}

}  // namespace

void AggregationPlan::AppendKey(std::string_view key, std::span<ColumnBuilder> columns) const {
  Decoder cells(key);
  for (ColumnBuilder& column : columns.first(in_input.keys.size())) {
    internal::DecodeCell(cells, column);
  }
}

}  // namespace rows

Schema AggregateRows::OutputSchema(const Schema& input) const {
  return *rows::PlanAggregation(options_, input).output;
}

PCollection<Row> AggregateRows::Expand(PCollection<Row> input) const {
  using namespace rows;
  std::vector<std::string> used = options_.group_by;
  for (const Aggregation& aggregation : options_.aggregations) used.push_back(aggregation.field);
  input.AddDemand([used] { return DemandOnlyToCompute(used); });

  const auto plan = input.pipeline().Derive(
      [input, options = options_] { return PlanAggregation(options, rows::SchemaOf(input)); });
  return (CanShard(input) ? AggregateByShard : AggregateByKey)(input, plan)
      .SetSchema(plan.Then(std::mem_fn(&AggregationPlan::output)));
}

}  // namespace joist
