#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "sql/check/checker.h"

namespace joist::sql {
namespace {

// Removes and returns what follows the last dot. A project's name may have dots of its own.
std::string TakeLastPart(std::string& path) {
  const std::size_t dot = path.rfind('.');
  std::string part = path.substr(dot + 1);
  path.resize(dot == std::string::npos ? 0 : dot);
  return part;
}

TableName ParseTableName(const Node& node, const std::string& written, const Catalog& catalog) {
  TableName name{.project = written};
  name.table = TakeLastPart(name.project);
  name.dataset = TakeLastPart(name.project);
  if (name.table.empty() || written.starts_with('.') || absl::StrContains(written, "..") ||
      absl::StrContains(name.dataset, ':')) {
    node.Fail("Invalid table name " + written + "; write project.dataset.table");
  }
  if (name.table.ends_with('*')) node.Refuse("wildcard tables");
  if (name.dataset.empty()) name.dataset = catalog.default_dataset;
  if (name.project.empty()) name.project = catalog.default_project;
  if (name.dataset.empty()) {
    node.Fail("Table \"" + written + "\" must be qualified with a dataset (e.g. dataset.table)");
  }
  return name;
}

Scope ScopeOf(const std::string& name, const std::vector<Column>& columns, const Scope* outer) {
  Scope scope{outer, columns};
  if (!name.empty()) scope.ranges.push_back({name, columns});
  return scope;
}

}  // namespace

std::string Checker::NewAlias() {
  constexpr int kMaxRelations = 1000;  // DuckDB plans in quadratic time
  if (++aliases_ > kMaxRelations) {
    throw InvalidQuery(fmt::format("The query has over {} tables and subqueries", kMaxRelations));
  }
  return fmt::format("r{}", aliases_);
}

Checker::From Checker::CheckFrom(const Node& node, const Scope* outer) {
  const std::string_view type = node.Text("type");
  if (node.Has("column_name_alias")) node.Refuse("a column list after a table's alias");
  if (type == "EMPTY") return {"", {outer}};
  if (type == "BASE_TABLE") return CheckTable(node, outer);
  if (type == "JOIN") return CheckJoin(node, outer);
  if (type != "SUBQUERY") node.Refuse("table functions");
  const Relation query = CheckQuery(node["subquery"]["node"], outer);
  const std::string alias = NewAlias();
  return {fmt::format("({}) AS {}", query.sql, alias),
          ScopeOf(node.Name("alias"), ColumnsOf(query.outputs, alias), outer)};
}

Checker::From Checker::CheckTable(const Node& node, const Scope* outer) {
  const std::string path = node.Name("table_name");
  const std::string name =
      node.Has("alias") ? node.Name("alias") : path.substr(path.rfind('.') + 1);
  const std::string alias = NewAlias();
  for (const Named& named : std::views::reverse(named_queries_)) {
    if (!absl::EqualsIgnoreCase(named.name, path)) continue;
    return {named.relation.sql + " AS " + alias,
            ScopeOf(name, ColumnsOf(named.relation.outputs, alias), outer)};
  }
  Source& source = FindSource(node, path);
  return {source.relation + " AS " + alias, ScopeOf(name, ColumnsOf(source, alias), outer)};
}

Source& Checker::FindSource(const Node& node, const std::string& path) {
  const TableName name = ParseTableName(node, path, catalog_);
  const auto known = std::ranges::find(source_names_, name);
  if (known != source_names_.end()) return sources_[known - source_names_.begin()];
  std::optional<Table> table = catalog_.find(name);
  if (!table) {
    throw TableNotFound(
        fmt::format("Not found: Table {}:{}.{}", name.project, name.dataset, name.table));
  }
  source_names_.push_back(name);
  std::vector<bool> used(table->schema->fields.size());
  return sources_.emplace_back(NewAlias(), *std::move(table), std::move(used));
}

Checker::From Checker::CheckJoin(const Node& node, const Scope* outer) {
  if (node.Has("alias")) node.Refuse("an alias for a join");
  const From left = CheckFrom(node["left"], outer);
  const From right = CheckFrom(node["right"], outer);
  Scope scope{.outer = outer, .ranges = left.scope.ranges};
  for (const Scope::Range& range : right.scope.ranges) {
    if (scope.FindRange(range.name) != nullptr) {
      node.Fail("Duplicate table alias " + range.name + " in the same FROM clause");
    }
    scope.ranges.push_back(range);
  }
  std::string condition = MergeUsing(node, left.scope, right.scope, scope);
  if (node.Text("ref_type") == "CROSS") {
    return {fmt::format("({} CROSS JOIN {})", left.sql, right.sql), std::move(scope)};
  }
  if (condition.empty()) {
    const Node on = node["condition"];
    condition = AsCondition(CheckScalar(on, scope, "JOIN ON"), on, "JOIN ON").sql;
  }
  return {
      fmt::format("({} {} JOIN {} ON {})", left.sql, node.Text("join_type"), right.sql, condition),
      std::move(scope)};
}

// Lists the join's columns, with those of USING once and first, and returns their condition.
std::string Checker::MergeUsing(const Node& node, const Scope& left, const Scope& right,
                                Scope& joined) {
  const std::vector<std::string> names = node.Names("using_columns");
  std::vector<std::string> tests;
  for (const std::string& name : names) {
    std::vector<Value> pair;
    for (const Scope* side : {&left, &right}) {
      const Column* column = At(node, [&] { return FindColumn(side->columns, name); });
      if (column == nullptr) node.Fail("Column " + name + " in USING is not on both sides");
      pair.push_back(column->Use());
    }
    tests.push_back(Call(node, "=", pair).sql);
    const std::string_view type = node.Text("join_type");
    joined.columns.push_back(
        {name, type == "FULL" ? Call(node, "COALESCE", pair) : pair[type == "RIGHT" ? 1 : 0]});
  }
  for (const Scope* side : {&left, &right}) {
    for (const Column& column : side->columns) {
      const auto same = [&](const std::string& it) {
        return absl::EqualsIgnoreCase(it, column.name);
      };
      if (std::ranges::none_of(names, same)) joined.columns.push_back(column);
    }
  }
  return fmt::to_string(fmt::join(tests, " AND "));
}

}  // namespace joist::sql
