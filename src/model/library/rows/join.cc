#include "model/library/rows/join.h"

#include <fmt/format.h>

#include "joist/model/internal/broadcast.h"
#include "joist/model/pipeline.h"
#include "model/library/rows/columns.h"
#include "model/library/rows/keys.h"
#include "model/library/rows/shards.h"
#include "values/relax.h"

namespace joist {
namespace rows {
namespace {

Field Relaxed(Field field, bool may_be_missing) {
  if (may_be_missing) Relax(field);
  return field;
}

void AddOthers(const Schema& input, bool may_be_missing, JoinSide& side, Schema& output) {
  side.first_output = output.fields.size();
  for (std::size_t i = 0; i < input.fields.size(); ++i) {
    if (std::ranges::count(side.keys, i) > 0) continue;
    const std::string& name = input.fields[i].name;
    if (FindField(output.fields, name)) {
      throw FieldError(name,
                       fmt::format("both sides of a join have the field {:?}; drop one", name));
    }
    side.others.push_back(i);
    output.fields.push_back(Relaxed(input.fields[i], may_be_missing));
  }
}

JoinPlan PlanJoin(const JoinOptions& options, const Schema& left, const Schema& right) {
  const bool is_full = options.type == JoinType::kFull;
  JoinPlan plan{{Share(Schema(left)),
                 FindKeys(left, options.on, KeyUse::kJoin),
                 {},
                 0,
                 is_full || options.type == JoinType::kLeft,
                 'L'},
                {Share(Schema(right)),
                 FindKeys(right, options.on, KeyUse::kJoin),
                 {},
                 0,
                 is_full || options.type == JoinType::kRight,
                 'R'}};
  Schema output;
  for (std::size_t i = 0; i < options.on.size(); ++i) {
    const Field& field = left.fields[plan.left.keys[i]];
    const Field& other = right.fields[plan.right.keys[i]];
    if (field.type != other.type || field.fields != other.fields) {
      throw FieldError(
          field.name,
          fmt::format("cannot join on {:?}, which is {} on the left and {} on the right",
                      field.name, DescribeType(field), DescribeType(other)));
    }
    output.fields.push_back(
        field == other ? field : Field{field.name, field.type, Mode::kNullable, field.fields});
  }
  AddOthers(left, plan.right.keeps_unmatched, plan.left, output);
  AddOthers(right, plan.left.keeps_unmatched, plan.right, output);
  output.Validate();
  plan.output = Share(std::move(output));
  return plan;
}

}  // namespace
}  // namespace rows

PCollection<Row> JoinRows(PCollection<Row> left, PCollection<Row> right,
                          const JoinOptions& options) {
  using namespace rows;
  const Pipeline::Scope scope(left.pipeline(), "JoinRows");
  if (options.on.empty()) left.pipeline().Refuse("it needs a field to join on");
  const auto plan = left.pipeline().Derive(
      [=] { return PlanJoin(options, rows::SchemaOf(left), rows::SchemaOf(right)); });
  const auto schema = plan.Then(std::mem_fn(&JoinPlan::output));
  if (!CanShard(left) || !CanShard(right)) return JoinByKey(left, right, plan).SetSchema(schema);
  if (options.type == JoinType::kFull || !internal::CanBroadcast(left, right)) {
    return JoinByShard(left, right, plan).SetSchema(schema);
  }
  const PCollection<Row> found = JoinByLookup(left, right, options.type, plan).SetSchema(schema);
  const PCollection<Row> grouped = JoinByShard(left, right, plan).SetSchema(schema);
  return PCollection<Row>(left.pipeline(), internal::AddEither(found, grouped)).SetSchema(schema);
}

}  // namespace joist
