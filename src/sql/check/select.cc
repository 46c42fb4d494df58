#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "joist/values/limits.h"
#include "sql/check/checker.h"
#include "sql/check/literal.h"

namespace joist::sql {
namespace {

std::string OutputName(const Node& item) {
  if (item.Has("alias")) return item.Name("alias");
  if (item.Text("class") == "COLUMN_REF") return item.Names("column_names").back();
  if (item.Text("type") == "STRUCT_EXTRACT") {
    return item.List("children").back()["value"].Name("value");
  }
  return "";
}

std::vector<Column> StarColumns(const Node& star, const Scope& scope) {
  if (star.Has("expr") || star.Has("qualified_exclude_list") || star.Has("alias")) {
    star.Refuse("this form of *");
  }
  if (!star.Has("relation_name")) {
    if (scope.columns.empty()) star.Fail("SELECT * must have a FROM clause");
    return scope.columns;
  }
  const std::string name = star.Name("relation_name");
  if (const Scope::Range* range = scope.FindRange(name)) return range->columns;
  const Value parent = At(star, [&] { return scope.Resolve({&name, 1}); });
  if (!parent.Is(Type::kStruct)) {
    star.Fail("Dot-star is not supported for type " + DescribeType(parent.type));
  }
  std::vector<Column> columns;
  columns.reserve(parent.type.fields.size());
  for (const Field& field : parent.type.fields) {
    columns.push_back({field.name, Member(parent, field.name)});
  }
  return columns;
}

void ExpandStar(const Node& star, const Scope& scope, std::vector<Column>& outputs) {
  std::vector<Column> columns = StarColumns(star, scope);
  for (const std::string& name : star.Names("exclude_list")) {
    const auto named = [&](const Column& it) { return absl::EqualsIgnoreCase(it.name, name); };
    if (std::erase_if(columns, named) == 0) {
      star.Fail("Column " + name + " in SELECT * EXCEPT list does not exist");
    }
  }
  if (columns.empty()) star.Fail("SELECT * expands to zero columns after applying EXCEPT");
  for (const Column& column : columns) outputs.push_back({column.name, column.Use()});
}

// The output that a number in GROUP BY or ORDER BY stands for.
const Column* FindByOrdinal(const Node& node, std::span<const Column> outputs) {
  if (node.Text("class") != "PARAMETER" || node.Literal().type != Type::kInt64) return nullptr;
  const std::int64_t ordinal = At(node, [&] { return IntegerOf(node.Literal()); });
  if (ordinal < 1 || ordinal > std::ssize(outputs)) {
    node.Fail(fmt::format("Column number {} is out of range", ordinal));
  }
  return &outputs[ordinal - 1];
}

void RequireGrouped(const Node& node, std::span<const Value> values, std::span<const Value> keys) {
  const auto aggregates = [](const Value& it) { return it.Find(Value::Kind::kAggregate); };
  if (keys.empty() && std::ranges::none_of(values, aggregates)) {
    if (node.Has("having")) node["having"].Fail("HAVING requires GROUP BY or aggregation");
    return;
  }
  for (const Value& value : values) {
    if (const Value* column = FindUngrouped(value, keys, Value::Kind::kColumn)) {
      node.List("select_list")
          .front()
          .Fail("An expression references column " + column->name +
                " which is neither grouped nor aggregated");
    }
  }
}

void RequireSelected(const Node& node, const Value& key, std::span<const Value> selected) {
  for (const auto kind : {Value::Kind::kColumn, Value::Kind::kAggregate, Value::Kind::kSubquery}) {
    if (FindUngrouped(key, selected, kind) != nullptr) {
      node.Fail("ORDER BY references a value which is not visible after SELECT DISTINCT");
    }
  }
}

}  // namespace

Relation Checker::CheckSelect(const Node& node, const Scope* outer) {
  auto [from, scope] = CheckFrom(node["from_table"], outer);
  std::string tail = from.empty() ? "" : " FROM " + from;
  if (node.Has("where_clause")) {
    const Node where = node["where_clause"];
    if (from.empty()) where.Fail("Query without FROM clause cannot have a WHERE clause");
    tail += " WHERE " + AsCondition(CheckScalar(where, scope, "WHERE"), where, "WHERE").sql;
  }
  std::vector<Column> outputs = CheckSelectList(node, scope);
  const std::vector<Value> groups = CheckGroupBy(node, scope, outputs);
  for (const Value& key : groups) tail += (&key == groups.data() ? " GROUP BY " : ", ") + key.sql;

  scope.aliases = outputs;
  std::vector<Value> computed(outputs.size());
  std::ranges::transform(outputs, computed.begin(), &Column::value);
  const std::vector<SortKey> order = CheckOrderBy(node, scope);
  const std::optional<Node> distinct = FindModifier(node, "DISTINCT_MODIFIER");
  if (distinct) {
    if (distinct->Has("distinct_on_targets")) distinct->Refuse("DISTINCT ON");
    for (const Value& value : computed) RequireOrdered(node, value, "SELECT DISTINCT");
    for (const SortKey& key : order) RequireSelected(key.order["expression"], key.value, computed);
  }
  for (const SortKey& key : order) computed.push_back(key.value);
  if (node.Has("having")) {
    const Node having = node["having"];
    computed.push_back(AsCondition(CheckExpression(having, scope), having, "HAVING"));
    tail += " HAVING " + computed.back().sql;
  }
  RequireGrouped(node, computed, groups);
  std::string sql = Sorted(distinct ? "SELECT DISTINCT" : "SELECT", outputs, tail, order);
  return {std::move(sql), std::move(outputs)};
}

std::vector<Column> Checker::CheckSelectList(const Node& node, const Scope& scope) {
  std::vector<Column> outputs;
  for (const Node& item : node.List("select_list")) {
    if (item.Text("class") == "STAR") {
      ExpandStar(item, scope, outputs);
    } else {
      outputs.push_back({OutputName(item), CheckExpression(item, scope)});
    }
    if (outputs.size() > kMaxColumns) item.Fail(fmt::format("More than {} columns", kMaxColumns));
  }
  return outputs;
}

std::vector<Value> Checker::CheckGroupBy(const Node& node, const Scope& scope,
                                         std::span<const Column> outputs) {
  if (node.Has("group_sets") && !node.Has("group_expressions")) node.Refuse("GROUP BY ()");
  std::vector<Value> keys;
  for (const Node& item : node.List("group_expressions")) {
    const Column* output = FindByOrdinal(item, outputs);
    if (const std::vector<std::string> path = item.Names("column_names"); path.size() == 1) {
      output = At(item, [&] { return FindColumn(outputs, path.front()); });
    }
    keys.push_back(output != nullptr ? output->value : CheckExpression(item, scope));
    if (keys.back().Find(Value::Kind::kAggregate) != nullptr) {
      item.Fail("Aggregate function not allowed in GROUP BY");
    }
    RequireOrdered(item, keys.back(), "GROUP BY");
  }
  return keys;
}

std::vector<Checker::SortKey> Checker::CheckOrderBy(const Node& node, const Scope& scope) {
  std::vector<SortKey> keys;
  const std::optional<Node> modifier = FindModifier(node, "ORDER_MODIFIER");
  if (!modifier) return keys;
  for (const Node& order : modifier->List("orders")) {
    const Column* output = FindByOrdinal(order["expression"], scope.aliases);
    keys.push_back(
        {output != nullptr ? output->value : CheckExpression(order["expression"], scope), order});
  }
  return keys;
}

// GoogleSQL has NULL lowest, and NaN next. DuckDB has NULL last and NaN highest.
std::string Checker::SortTerms(const std::string& sql, const SortKey& key) {
  RequireOrdered(key.order["expression"], key.value, "ORDER BY");
  const bool descending = key.order.Text("type") == "DESCENDING";
  std::string_view nulls = key.order.Text("null_order");
  if (!nulls.starts_with("NULLS")) nulls = descending ? "NULLS LAST" : "NULLS FIRST";
  const std::string direction = fmt::format("{} {}", descending ? "DESC" : "ASC", nulls);
  return key.value.Is(Type::kFloat64) ? fmt::format("(NOT isnan({0})) {1}, {0} {1}", sql, direction)
                                      : fmt::format("{} {}", sql, direction);
}

}  // namespace joist::sql
