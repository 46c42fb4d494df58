#include "sql/check/scope.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "sql/engine/transfer.h"
#include "sql/error.h"

namespace joist::sql {
namespace {

Column ColumnAt(const std::string& alias, std::size_t index, const std::string& name, Field type) {
  return {name,
          {alias + "." + ColumnName(index), std::move(type), Value::Kind::kColumn, name},
          nullptr,
          index};
}

void MarkAsOuter(Value& value) {
  if (value.kind == Value::Kind::kAggregate) {
    throw InvalidQuery("Not supported: an aggregate's alias inside a subquery");
  }
  if (value.kind == Value::Kind::kColumn) value.kind = Value::Kind::kOuterColumn;
  for (Value& operand : value.operands) MarkAsOuter(operand);
}

Value Members(Value value, std::span<const std::string> names) {
  for (const std::string& name : names) value = Member(value, name);
  return value;
}

}  // namespace

Value Column::Use() const {
  if (source != nullptr) source->used[index] = true;
  return value;
}

std::vector<Column> ColumnsOf(Source& source, const std::string& alias) {
  std::vector<Column> columns;
  for (const Field& field : source.table.schema->fields) {
    Column& column =
        columns.emplace_back(ColumnAt(alias, columns.size(), field.name, TypeOf(field)));
    column.source = &source;
    if (field.mode == Mode::kRepeated) {  // empty in a file that was written before it was added
      column.value.sql = fmt::format("coalesce({}, [])", column.value.sql);
    }
  }
  return columns;
}

std::vector<Column> ColumnsOf(std::span<const Column> outputs, const std::string& alias) {
  std::vector<Column> columns;
  for (const Column& output : outputs) {
    columns.push_back(ColumnAt(alias, columns.size(), output.name, output.value.type));
  }
  return columns;
}

const Column* FindColumn(std::span<const Column> columns, std::string_view name) {
  const Column* found = nullptr;
  for (const Column& column : columns) {
    if (!absl::EqualsIgnoreCase(column.name, name)) continue;
    if (found != nullptr && found->value.sql != column.value.sql) {
      throw InvalidQuery(fmt::format("Column name {} is ambiguous", name));
    }
    found = &column;
  }
  return found;
}

const Scope::Range* Scope::FindRange(std::string_view name) const {
  for (const Range& range : ranges) {
    if (absl::EqualsIgnoreCase(range.name, name)) return &range;
  }
  return nullptr;
}

Value Scope::Resolve(std::span<const std::string> path) const {
  const std::string& first = path.front();
  if (const Column* alias = FindColumn(aliases, first)) {
    Value value = alias->value;
    value.literal.reset();
    return Members(std::move(value), path.subspan(1));
  }
  if (const Range* range = FindRange(first)) {
    if (path.size() == 1) throw InvalidQuery("Not supported: table " + first + " as a value");
    const Column* column = FindColumn(range->columns, path[1]);
    if (column == nullptr) throw InvalidQuery("Name " + path[1] + " not found inside " + first);
    return Members(column->Use(), path.subspan(2));
  }
  if (const Column* column = FindColumn(columns, first)) {
    return Members(column->Use(), path.subspan(1));
  }
  if (outer == nullptr) throw InvalidQuery("Unrecognized name: " + first);
  Value value = outer->Resolve(path);
  MarkAsOuter(value);
  return value;
}

Value Member(const Value& parent, const std::string& name) {
  std::optional<Value> member = MemberOf(parent, name);
  if (!member) {
    throw InvalidQuery(fmt::format("Cannot access field {} on a value with type {}", name,
                                   DescribeType(parent.type)));
  }
  return *std::move(member);
}

}  // namespace joist::sql
