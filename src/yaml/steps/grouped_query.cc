#include "yaml/steps/grouped_query.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <map>

#include "joist/values/conform.h"
#include "model/library/rows/columns.h"
#include "values/arrow_bridge.h"
#include "yaml/steps/demands.h"
#include "yaml/steps/formula_steps.h"

namespace joist::yaml {
namespace {

/// 1 for each value that COUNT or COUNTIF counts, and else 0.
Formula Counted(const Formula& values, bool needs_true) {
  const auto bind = [=](const SchemaPtr& schema) -> Evaluator {
    const Field ones{"ones", Type::kInt64};
    return {ones, [=, bound = values.bind(schema)](const RowBatch& rows, Faults& faults) {
              const auto data = bound.evaluate(rows, faults);
              const ColumnView column(bound.field, *data);
              ColumnBuilder out(ones);
              for (std::int64_t row = 0; row < rows.size(); ++row) {
                const bool counts = !column.IsNull(row) && (!needs_true || column.Bool(row));
                out.AppendFixed(static_cast<std::int64_t>(counts));
              }
              return out.Finish(ToArrow(ones)->type());
            }};
  };
  return {values.inputs, false, bind};
}

}  // namespace

Rows TallyGroups(Rows input, const sql::Grouping& grouping, const Spec& where) {
  using enum AggregateFn;
  static const std::map<std::string, AggregateFn> kFunctions = {
      {"COUNT", kSum}, {"COUNTIF", kSum}, {"SUM", kSum},         {"AVG", kMean},
      {"MIN", kMin},   {"MAX", kMax},     {"LOGICAL_AND", kAll}, {"LOGICAL_OR", kAny}};
  AggregateOptions options;
  NamedFormulas values;
  for (const auto& [column, expression] : grouping.keys) {
    values.emplace_back(column, SqlFormula(expression, where));
    options.group_by.push_back(column);
  }
  for (const auto& [column, function, argument] : grouping.aggregates) {
    if (argument.empty()) {
      if (values.empty()) values.emplace_back(column, SqlFormula("1 = 1", where));
      options.aggregations.push_back({column, kCount, values.front().first});
      continue;
    }
    const Formula value = SqlFormula(argument, where);
    const bool counts = function.starts_with("COUNT");
    values.emplace_back(column, counts ? Counted(value, function == "COUNTIF") : value);
    options.aggregations.push_back({column, kFunctions.at(function), column});
  }
  if (!grouping.filter.empty()) {
    const Pipeline::Scope scope(input.pipeline(), "Where");
    const Formula condition = SqlFormula(grouping.filter, where, Purpose::kCondition);
    input = *ApplyRowStep(input, Filtering(condition, where)).main;
  }
  return ComputeValues(input, values, where) | AggregateRows(std::move(options));
}

Rows SelectAs(const Rows& input, const std::vector<std::string>& selected,
              const Planned<SchemaPtr>& schema) {
  const auto make = [selected](const SchemaPtr& from, const SchemaPtr& to) -> RowFunction {
    std::vector<std::size_t> columns;
    Schema renamed;
    for (std::size_t i = 0; i < to->fields.size(); ++i) {
      columns.push_back(selected.empty() ? i : rows::RequireField(*from, selected[i]));
      renamed.fields.emplace_back(from->fields[columns.back()]).name = to->fields[i].name;
    }
    return [=, arrow_schema = ToArrow(renamed), named = Share(renamed)](const RowBatch& rows,
                                                                        RowContext& context) {
      arrow::ArrayDataVector data;
      for (const std::size_t index : columns) data.push_back(rows.arrow()->column_data(index));
      const RowBatch picked(named, arrow::RecordBatch::Make(arrow_schema, rows.size(), data));
      context.EmitSound(Conform(picked, to, OtherColumns::kIgnore));
    };
  };
  const Pipeline::Scope scope(input.pipeline(), "Select");
  return *ApplyRowStep(input, {[schema](const SchemaPtr&) { return *schema; }, make, DemandAll})
              .main;
}

}  // namespace joist::yaml
