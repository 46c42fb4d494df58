#include "yaml/steps/formula_steps.h"

#include <arrow/record_batch.h>

#include "values/arrow_bridge.h"
#include "yaml/columns.h"
#include "yaml/steps/demands.h"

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

}  // namespace

RowStep Projection(const std::function<std::vector<Evaluator>(const SchemaPtr&)>& bind,
                   const Spec& where) {
  const auto schema = [bind, where](const SchemaPtr& input) {
    Schema output;
    for (Evaluator& column : bind(input)) output.fields.push_back(std::move(column.field));
    where.Blame([&] { output.Validate(); });
    return Share(std::move(output));
  };
  const auto make = [bind](const SchemaPtr& input, const SchemaPtr& output) -> RowFunction {
    return [columns = bind(input), output, arrow_schema = ToArrow(*output)](const RowBatch& rows,
                                                                            RowContext& context) {
      arrow::ArrayDataVector data;
      for (const Evaluator& column : columns) data.push_back(column.evaluate(rows, context.faults));
      context.EmitSound({output,
                         arrow::RecordBatch::Make(arrow_schema, rows.size(), std::move(data)),
                         rows.origin()});
    };
  };
  return {schema, make, DemandAll};
}

RowStep Choice(const Formula& formula, const std::function<void(const std::string& type)>& check,
               const Chooser& choose) {
  const auto schema = [formula, check](const SchemaPtr& input) {
    check(DescribeType(formula.bind(input).field));
    return input;
  };
  const auto make = [formula, choose](const SchemaPtr& input, const SchemaPtr& /*output*/) {
    return [value = formula.bind(input), choose](const RowBatch& rows, RowContext& context) {
      const auto data = value.evaluate(rows, context.faults);
      choose(ColumnView(value.field, *data), rows, context);
    };
  };
  const auto demand = [used = formula.inputs](const RowDemand& it) {
    return DemandBeforeChoosing(it, used);
  };
  return {schema, make, demand};
}

RowStep Filtering(const Formula& condition, const Spec& where) {
  const auto check = [where](const std::string& type) {
    if (type != "BOOL") where.Fail("`keep` must be a BOOL, not " + type);
  };
  return Choice(condition, check, KeepRows);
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
