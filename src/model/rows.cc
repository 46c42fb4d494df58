#include "joist/model/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "joist/values/conform.h"
#include "values/relax.h"

namespace joist::internal {
namespace {

/// What a column can be read as when two consumers want different types: text, from which each
/// converts exactly. Null if there is no such form.
std::optional<Field> Reconcile(Field field, const Field& other) {
  if ((field.mode == Mode::kRepeated) != (other.mode == Mode::kRepeated)) return std::nullopt;
  if (field.mode != other.mode) field.mode = Mode::kNullable;
  Field same = other;
  same.mode = field.mode;
  same.name = field.name;
  same.description = field.description;
  same.attributes = field.attributes;
  if (same == field) return field;
  if (!field.fields.empty() || !other.fields.empty()) return std::nullopt;
  return Field{.name = field.name, .type = Type::kString, .mode = field.mode};
}

SchemaPtr MergeSchemas(const std::vector<RowDemand>& demands, bool& is_complete) {
  std::vector<Field> fields;
  std::vector<Field> disputed;
  for (const RowDemand& demand : demands) {
    if (!demand.schema) continue;
    for (const Field& field : demand.schema->fields) {
      const std::optional<std::size_t> index = FindField(fields, field.name);
      if (!index) {
        fields.push_back(field);
      } else if (auto agreed = Reconcile(fields[*index], field)) {
        fields[*index] = std::move(*agreed);
      } else {
        disputed.push_back(field);
      }
    }
  }
  for (const RowDemand& demand : demands) {
    if (demand.computes_with_all) disputed = fields;
    for (const std::string& name : demand.computed) disputed.push_back({name});
  }
  const std::size_t dropped =
      std::erase_if(fields, [&](const Field& field) { return FindField(disputed, field.name); });
  // What one consumer requires must not cost the others a row.
  std::ranges::for_each(fields, Relax);
  is_complete = dropped == 0;
  return fields.empty() ? nullptr : Share({std::move(fields)});
}

}  // namespace

RowDemand MergedDemand(const Collection& rows) {
  std::vector<RowDemand> demands;
  demands.reserve(rows.consumers.size());
  for (const auto& demand : rows.demands) demands.push_back(demand());
  demands.resize(std::max(demands.size(), rows.consumers.size()));
  if (demands.size() <= 1) return demands.empty() ? RowDemand() : demands.front();

  bool is_complete = false;
  RowDemand merged{MergeSchemas(demands, is_complete)};
  const auto ignores = [](const RowDemand& demand) {
    return demand.schema && demand.others == OtherColumns::kIgnore;
  };
  if (is_complete && std::ranges::all_of(demands, ignores)) merged.others = OtherColumns::kIgnore;
  merged.takes_rejected = std::ranges::all_of(demands, &RowDemand::takes_rejected);
  merged.ignores_timestamps = std::ranges::all_of(demands, &RowDemand::ignores_timestamps);
  merged.computes_with_all = std::ranges::any_of(demands, &RowDemand::computes_with_all);
  for (const RowDemand& it : demands) {
    merged.computed.insert(merged.computed.end(), it.computed.begin(), it.computed.end());
  }
  if (std::ranges::all_of(demands, [](const RowDemand& it) { return it.only.has_value(); })) {
    std::vector<std::string>& names = merged.only.emplace();
    for (const RowDemand& it : demands) names.insert(names.end(), it.only->begin(), it.only->end());
  }
  return merged;
}

ToRowsBase::ToRowsBase(StepContext& context, const SchemaPtr& schema, bool passes_rejected)
    : next_(context.output(0)), builder_(schema), passes_rejected_(passes_rejected) {}

void ToRowsBase::Receive(AnyBatch& batch) {
  Write(batch, builder_.columns());
  builder_.KeepRows(static_cast<std::int64_t>(batch.size()));
  const RowBatch written = builder_.Finish();
  const RowBatch checked = CheckValues(written);
  if (!passes_rejected_) checked.ThrowIfRejected();

  Batch<Row> out;
  const auto emit = [&](const RowBatch& rows) {
    out.Add(rows);
    next_.Receive(out);
    out.Clear();
  };
  if (checked.rejected().empty() || !batch.stamps.vary()) {
    out.stamps = std::move(batch.stamps);
    return emit(checked);
  }
  for (std::int64_t row = 0; row < written.size(); ++row) {
    out.stamps.Fill(batch.stamps[row]);
    out.stamps.assigner = batch.stamps.assigner;
    emit(CheckValues(written.Slice(row, row + 1)));
  }
}

RowBatch ConformStrictly(const RowBatch& rows, const SchemaPtr& schema) {
  for (const Field& field : schema->fields) {
    if (field.mode == Mode::kRequired && !FindField(rows.schema()->fields, field.name)) {
      throw Error(fmt::format("no field {} in {}", field.name, rows.schema()->ToString()));
    }
  }
  RowBatch typed = Conform(rows, schema, OtherColumns::kIgnore);
  typed.ThrowIfRejected();
  return typed;
}

}  // namespace joist::internal
