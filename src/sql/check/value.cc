#include "sql/check/value.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/engine/transfer.h"
#include "sql/error.h"

namespace joist::sql {

const Value* Value::Find(Kind wanted) const {
  if (kind == wanted) return this;
  for (const Value& operand : operands) {
    if (const Value* found = operand.Find(wanted)) return found;
  }
  return nullptr;
}

Value Computed(std::string_view sql, Field type, std::vector<Value> operands) {
  if (sql.size() > 16 * kMaxQueryBytes) throw InvalidQuery("The query is too complex");
  Value value{.sql = fmt::format("CAST({} AS {})", sql, EngineType(type)),
              .type = std::move(type),
              .operands = std::move(operands)};
  for (const Value& operand : value.operands) {
    value.copying_depth = std::max(value.copying_depth, operand.copying_depth);
  }
  return value;
}

Field TypeOf(const Field& field) {
  Field type{.type = field.type};
  if (field.mode == Mode::kRepeated) type.mode = Mode::kRepeated;
  for (const Field& member : field.fields) {
    type.fields.emplace_back(TypeOf(member)).name = member.name;
  }
  return type;
}

bool IsOrdered(const Field& type) { return FromEngineType(EngineType(type)) == type.type; }

std::optional<Value> MemberOf(const Value& parent, std::string_view name) {
  const std::optional<std::size_t> index = FindField(parent.type.fields, name);
  if (!parent.Is(Type::kStruct) || !index) return std::nullopt;
  const Field& member = parent.type.fields[*index];
  std::string sql = fmt::format("struct_extract_at({}, {})", parent.sql, *index + 1);
  if (member.mode == Mode::kRepeated) {  // empty in a file that was written before it was added
    sql = fmt::format("CASE WHEN {} IS NOT NULL THEN coalesce({}, []) END", parent.sql, sql);
  }
  Value value = Computed(sql, TypeOf(member), {parent});
  value.name = member.name;
  return value;
}

const Value* FindUngrouped(const Value& value, std::span<const Value> keys, Value::Kind kind) {
  if (std::ranges::find(keys, value.sql, &Value::sql) != keys.end()) return nullptr;
  if (value.kind == kind) return &value;
  if (value.kind == Value::Kind::kAggregate) return nullptr;
  for (const Value& operand : value.operands) {
    if (const Value* found = FindUngrouped(operand, keys, kind)) return found;
  }
  return nullptr;
}

}  // namespace joist::sql
