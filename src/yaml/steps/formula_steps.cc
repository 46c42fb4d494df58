#include "yaml/steps/formula_steps.h"

#include <arrow/record_batch.h>

#include "values/arrow_bridge.h"
#include "yaml/steps/demands.h"

namespace joist::yaml {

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

}  // namespace joist::yaml
