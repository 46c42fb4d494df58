#include "yaml/steps/formula_steps.h"

#include "yaml/columns.h"

namespace joist::yaml {
namespace {

void KeepRows(const Evaluator& condition, const RowBatch& rows, RowContext& context) {
  const auto data = condition.evaluate(rows, context.faults);
  const ColumnView keep(condition.field, *data);
  std::vector<std::uint32_t> kept(rows.size());
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < kept.size(); ++row) {  // a row with a fault is NULL
    kept[count] = row;
    count += static_cast<int>(!keep.IsNull(row)) & static_cast<int>(keep.Bool(row));
  }
  context.EmitSome(0, rows, std::span(kept).first(count));
}

}  // namespace

RowStep Filtering(const Formula& condition, const Spec& where) {
  const auto schema = [=](const SchemaPtr& input) {
    const std::string type = DescribeType(condition.bind(input).field);
    if (type != "BOOL") where.Fail("`keep` must be a BOOL, not " + type);
    return input;
  };
  const auto make = [=](const SchemaPtr& input, const SchemaPtr& /*output*/) {
    return std::bind_front(KeepRows, condition.bind(input));
  };
  const auto demand = [=](const RowDemand& it) {
    return DemandBeforeChoosing(it, condition.inputs);
  };
  return {schema, make, demand};
}

Rows ComputeValues(const Rows& input, const NamedFormulas& values, const Spec& where) {
  const auto bind = [values](const SchemaPtr& schema) {
    std::vector<Evaluator> columns;
    for (const auto& [name, formula] : values)
      columns.emplace_back(formula.bind(schema)).field.name = name;
    return columns;
  };
  RowStep step = Projection(bind, where);
  step.demand = [values](const RowDemand& /*downstream*/) {
    RowDemand demand{.only = std::vector<std::string>()};
    for (const auto& [name, formula] : values) DemandToCompute(demand, formula.inputs);
    return demand;
  };
  const Pipeline::Scope scope(input.pipeline(), "Values");
  return *ApplyRowStep(input, step).main;
}

}  // namespace joist::yaml
