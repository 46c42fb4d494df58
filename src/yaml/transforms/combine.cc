// Each batch is aggregated a column at a time. Only its groups' tallies become elements, which
// CombinePerKey merges before and after the shuffle.
#include "joist/model/combine.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "yaml/columns.h"
#include "yaml/transform.h"
#include "yaml/transforms/aggregate.h"

namespace joist::yaml {
namespace {

using Tallies = std::vector<Tally>;      // one for each aggregate
using Group = KV<std::string, Tallies>;  // whose key is its encoded cells

struct CombineSpec {
  struct Output {
    Spec name;
    Spec value;
    Aggregate::Function function;
  };

  Spec where;
  std::vector<Spec> keys;
  std::vector<Output> outputs;
};

// Takes `out: sum`, `out: {value: in, fn: sum}` and `fn: {type: sum}`.
CombineSpec::Output ParseOutput(const Spec& name, const Spec& how) {
  if (how.kind() != Spec::Kind::kMap) return {name, name, Aggregate::ParseFunction(how)};
  how.AllowKeys({"value", "fn"});
  const Spec* function = &how.Require("fn");
  if (function->kind() == Spec::Kind::kMap) {
    function->AllowKeys({"type"});
    function = &function->Require("type");
  }
  const Spec* value = how.Find("value");
  return {name, value != nullptr ? *value : name, Aggregate::ParseFunction(*function)};
}

CombineSpec ParseCombine(const Spec& config) {
  if (config.TextOr("language", "generic") != "generic") {
    config.Require("language").FailAsUnknown("language for Combine", {{"generic"}});
  }
  const std::span<const Spec> keys = config.Require("group_by").OneOrMore();
  CombineSpec spec{config.Absent(), {keys.begin(), keys.end()}};
  for (const auto& [name, how] : config.Require("combine").Entries()) {
    spec.outputs.push_back(ParseOutput(name, how));
  }
  return spec;
}

struct CombinePlan {
  std::vector<std::size_t> key_columns;
  std::vector<std::size_t> value_columns;
  std::vector<Aggregate> aggregates;
  SchemaPtr output;
};

// Whether equal values have equal bytes, once FLOAT64 has one zero and one NaN.
bool CanGroupBy(const Field& field) {
  return field.mode != Mode::kRepeated && field.type != Type::kStruct &&
         field.type != Type::kJson && field.type != Type::kGeography &&
         field.type != Type::kInterval;
}

CombinePlan PlanCombine(const CombineSpec& spec, const Schema& input) {
  CombinePlan plan;
  Schema output;
  for (const Spec& key : spec.keys) {
    plan.key_columns.push_back(RequireField(input, key.Text(), key));
    const Field& field = output.fields.emplace_back(input.fields[plan.key_columns.back()]);
    if (!CanGroupBy(field)) key.Fail("cannot group by a field of type " + DescribeType(field));
  }
  for (const auto& [name, value, function] : spec.outputs) {
    plan.value_columns.push_back(RequireField(input, value.Text(), value));
    plan.aggregates.emplace_back(function, input.fields[plan.value_columns.back()], name);
    output.fields.push_back(plan.aggregates.back().field());
  }
  spec.where.Blame([&] { output.Validate(); });
  plan.output = Share(std::move(output));
  return plan;
}

void EncodeKeyCell(const ColumnView& column, std::int64_t row, Encoder& key) {
  internal::EncodeCell(column, row, key);
  if (column.field().type != Type::kFloat64 || column.IsNull(row)) return;
  const double value = column.Fixed<double>(row);
  key.Truncate(key.size() - sizeof(value));
  key.Fixed(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0);
}

struct TallyBatch {
  Planned<CombinePlan> planned;

  void Process(const RowBatch& rows, Output<Group>& out) const {
    const CombinePlan& plan = *planned;
    absl::flat_hash_map<std::string, std::uint32_t> groups;
    std::vector<std::uint32_t> group_of_row(rows.size());
    Encoder key;
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      key.Truncate(0);
      for (const std::size_t index : plan.key_columns) EncodeKeyCell(rows.column(index), row, key);
      group_of_row[row] = groups.try_emplace(key.view(), groups.size()).first->second;
    }
    std::vector<std::vector<Tally>> columns(plan.aggregates.size(), Tallies(groups.size()));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      plan.aggregates[i].Add(rows.column(plan.value_columns[i]), group_of_row, columns[i]);
    }
    for (const auto& [cells, group] : groups) {
      Tallies tallies;
      tallies.reserve(columns.size());
      for (std::vector<Tally>& column : columns) tallies.push_back(std::move(column[group]));
      out.Emit({cells, std::move(tallies)});
    }
  }
};

struct MergeTallies {
  Planned<CombinePlan> plan;

  Tallies Create() const { return {}; }
  void Add(Tallies& into, const Tallies& from) const { Merge(into, from); }
  void Merge(Tallies& into, const Tallies& from) const {
    if (into.empty()) {
      into = from;
      return;
    }
    const std::vector<Aggregate>& aggregates = plan->aggregates;
    for (std::size_t i = 0; i < from.size(); ++i) aggregates[i].Merge(into[i], from[i]);
  }
  Tallies Extract(const Tallies& tallies) const { return tallies; }
};

class GroupsToRows {
 public:
  explicit GroupsToRows(const CombinePlan& plan) : plan_(plan), rows_(plan.output) {}

  void Process(const Group& group, Output<Row>& out) {
    constexpr std::size_t kBatchBytes = std::size_t{1} << 20;
    const std::size_t keys = plan_.key_columns.size();
    Decoder cells(group.key);
    for (ColumnBuilder& column : rows_.columns().first(keys)) internal::DecodeCell(cells, column);
    for (std::size_t i = 0; i < plan_.aggregates.size(); ++i) {
      plan_.aggregates[i].AppendResult(group.value[i], rows_.column(keys + i));
    }
    rows_.KeepRows();
    if (rows_.bytes() >= kBatchBytes) out.Emit(rows_.Finish());
  }

  void FinishBundle(Output<Row>& out) {
    if (rows_.size() > 0) out.Emit(rows_.Finish());
  }

 private:
  const CombinePlan& plan_;
  RowBatchBuilder rows_;
};

}  // namespace

Outputs ExpandCombine(const Application& use) {
  const CombineSpec spec = ParseCombine(use.config);
  std::vector<std::string> used;
  for (const Spec& key : spec.keys) used.push_back(key.Text());
  for (const CombineSpec::Output& output : spec.outputs) used.push_back(output.value.Text());

  const Rows input = use.input();
  input.AddDemand([used] { return RowDemand{.only = used}; });
  const auto plan = use.pipeline.Plan([=] { return PlanCombine(spec, *input.schema()); });
  const Rows output = input | Named("Tally", ParDo(TallyBatch{plan})) |
                      CombinePerKey(MergeTallies{plan}) |
                      Named("ToRows", ParDo([plan] { return GroupsToRows(*plan); }));
  return {output.SetSchema(plan.Then([](const CombinePlan& it) { return it.output; }))};
}

}  // namespace joist::yaml
