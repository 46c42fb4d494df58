#include <arrow/record_batch.h>

#include "model/library/rows/columns.h"
#include "model/library/rows/planned_step.h"
#include "values/arrow_bridge.h"

namespace joist {
namespace {

struct Projection {
  std::vector<int> columns;
  SchemaPtr schema;
};

/// Shares the columns, and keeps stamps, source positions and rejected rows.
class Project final : public internal::Operator {
 public:
  Project(internal::StepContext& context, const Projection& projection)
      : next_(context.output(0)), projection_(projection) {}

  void Receive(internal::AnyBatch& batch) override {
    internal::Batch<Row> out;
    for (const RowBatch& rows : static_cast<internal::Batch<Row>&>(batch).parts()) {
      out.Add(RowBatch(projection_.schema, Unwrap(rows.arrow()->SelectColumns(projection_.columns)),
                       rows.origin(), rows.rejected()));
    }
    out.stamps = std::move(batch.stamps);
    next_.Receive(out);
  }

 private:
  internal::Receiver& next_;
  const Projection& projection_;
};

Projection PlanProjection(const Schema& input, const std::vector<std::string>& names, bool keeps) {
  Projection projection;
  for (const std::string& name : names) {
    const std::size_t index = rows::RequireField(input, name);
    if (keeps) projection.columns.push_back(static_cast<int>(index));
  }
  for (int i = 0; !keeps && i < std::ssize(input.fields); ++i) {
    if (!rows::IsAmong(names, input.fields[i].name)) projection.columns.push_back(i);
  }
  Schema schema;
  for (const int index : projection.columns) schema.fields.push_back(input.fields[index]);
  schema.Validate();
  projection.schema = Share(std::move(schema));
  return projection;
}

PCollection<Row> AddProjection(PCollection<Row> input, const std::vector<std::string>& names,
                               bool keeps) {
  Pipeline& pipeline = input.pipeline();
  const auto plan =
      pipeline.Derive([=] { return PlanProjection(rows::SchemaOf(input), names, keeps); });
  const auto output = rows::AddPlannedStep<Project, Row>("Project", input, plan);
  input.AddDemand([=] {
    RowDemand demand = rows::AsHints(output.demand());
    rows::DropHints(demand,
                    [&](const Field& field) { return rows::IsAmong(names, field.name) != keeps; });
    if (keeps) demand.only.emplace();
    if (keeps && std::exchange(demand.computes_with_all, false)) demand.computed = names;
    if (demand.only) demand.only->insert(demand.only->end(), names.begin(), names.end());
    return demand;
  });
  return output.SetSchema(plan.Then([](const Projection& it) { return it.schema; }));
}

}  // namespace

PCollection<Row> SelectFields::Expand(PCollection<Row> rows) const {
  return AddProjection(rows, names_, /*keeps=*/true);
}

PCollection<Row> DropFields::Expand(PCollection<Row> rows) const {
  return AddProjection(rows, names_, /*keeps=*/false);
}

}  // namespace joist
