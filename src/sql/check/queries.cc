#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sql/check/checker.h"
#include "sql/check/literal.h"
#include "sql/engine/transfer.h"

namespace joist::sql {
namespace {

std::string CheckLimit(const Node& query) {
  if (FindModifier(query, "LIMIT_PERCENT_MODIFIER")) query.Fail("Syntax error in LIMIT");
  const std::optional<Node> limit = FindModifier(query, "LIMIT_MODIFIER");
  std::string sql;
  for (const char* key : {"limit", "offset"}) {
    if (!limit || !limit->Has(key)) continue;
    const Node count = (*limit)[key];
    if (count.Text("class") != "PARAMETER" || count.Literal().type != Type::kInt64) {
      count.Fail("LIMIT and OFFSET expect a non-negative integer literal");
    }
    constexpr std::int64_t kLargest = (std::int64_t{1} << 62) - 1;  // that DuckDB takes
    const std::int64_t rows = At(count, [&] { return IntegerOf(count.Literal()); });
    sql += fmt::format(" {} {}", key, std::min(rows, kLargest));
  }
  return sql;
}

// The inputs of a run of one kind of UNION, which take their types together.
void CollectInputs(const Node& node, std::vector<Node>& inputs) {
  for (const Node& side : {node["left"], node["right"]}) {
    const bool continues = side.Has("setop_type") && !side.Has("modifiers") &&
                           !side.Has("cte_map") && side.Flag("setop_all") == node.Flag("setop_all");
    if (continues) {
      CollectInputs(side, inputs);
    } else {
      inputs.push_back(side);
    }
  }
}

}  // namespace

std::optional<Node> FindModifier(const Node& query, std::string_view type) {
  for (const Node& modifier : query.List("modifiers")) {
    if (modifier.Text("type") == type) return modifier;
  }
  return std::nullopt;
}

void RequireOrdered(const Node& node, const Value& value, std::string_view clause) {
  if (!IsOrdered(value.type))
    node.Refuse(fmt::format("{} on {}", clause, DescribeType(value.type)));
}

Relation Checker::CheckQuery(const Node& node, const Scope* outer) {
  const std::size_t in_sight = named_queries_.size();
  const std::string with = CheckWith(node, outer);
  if (node.Has("setop_type") && node.Text("setop_type") != "UNION") node.Refuse("UNION BY NAME");
  Relation query = node.Has("setop_type") ? CheckUnion(node, outer) : CheckSelect(node, outer);
  query.sql = with + query.sql + CheckLimit(node);
  named_queries_.resize(in_sight);
  return query;
}

std::string Checker::CheckWith(const Node& node, const Scope* outer) {
  if (!node.Has("cte_map")) return "";
  const std::size_t first = named_queries_.size();
  std::vector<std::string> definitions;
  for (const Node& entry : node["cte_map"].List("map")) {
    const std::string name = entry.Name("key");
    if (entry["value"].Has("aliases")) entry.Refuse("a column list in WITH");
    for (const Named& earlier : std::span(named_queries_).subspan(first)) {
      if (absl::EqualsIgnoreCase(earlier.name, name)) {
        entry.Fail("Duplicate alias " + name + " for WITH subquery");
      }
    }
    Relation query = CheckQuery(entry["value"]["query"]["node"], outer);
    const std::string alias = NewAlias();
    definitions.push_back(fmt::format("{} AS ({})", alias, query.sql));
    named_queries_.push_back({name, {alias, std::move(query.outputs)}});
  }
  return fmt::format("WITH {} ", fmt::join(definitions, ", "));
}

Relation Checker::CheckUnion(const Node& node, const Scope* outer) {
  const std::string operation = node.Flag("setop_all") ? "UNION ALL" : "UNION DISTINCT";
  std::vector<Node> nodes;
  CollectInputs(node, nodes);
  std::vector<Relation> inputs;  // each `sql` is a FROM clause for its outputs
  for (const Node& input : nodes) {
    const Relation query = CheckQuery(input, outer);
    const std::string alias = NewAlias();
    inputs.push_back(
        {fmt::format(" FROM ({}) AS {}", query.sql, alias), ColumnsOf(query.outputs, alias)});
    if (query.outputs.size() != inputs.front().outputs.size()) {
      input.Fail("Queries in " + operation + " have mismatched column count");
    }
    for (std::size_t i = 0; i < query.outputs.size(); ++i) {
      if (query.outputs[i].value.literal) inputs.back().outputs[i].value = query.outputs[i].value;
    }
  }
  for (std::size_t i = 0; i < inputs.front().outputs.size(); ++i) {
    std::vector<Value*> column;
    column.reserve(inputs.size());
    for (Relation& input : inputs) column.push_back(&input.outputs[i].value);
    At(node, [&] { calls_.Unify(column, fmt::format("Column {} in {}", i + 1, operation)); });
    if (!node.Flag("setop_all")) RequireOrdered(node, *column.front(), operation);
  }
  std::string united;
  for (const Relation& input : inputs) {
    united += (united.empty() ? "" : " " + operation + " ") +
              Sorted("SELECT", input.outputs, input.sql, {});
  }

  const std::string alias = NewAlias();
  std::vector<Column> outputs = ColumnsOf(inputs.front().outputs, alias);
  const std::vector<SortKey> order = CheckOrderBy(node, {.outer = outer, .aliases = outputs});
  std::string sql =
      Sorted("SELECT", outputs, fmt::format(" FROM ({}) AS {}", united, alias), order);
  return {std::move(sql), std::move(outputs)};
}

std::string Checker::Sorted(std::string_view select, std::span<const Column> outputs,
                            std::string_view tail, std::span<const SortKey> keys) {
  std::vector<std::string> items;
  std::vector<std::string> names;
  std::vector<std::string> terms;
  for (const Column& output : outputs) {
    names.push_back(ColumnName(items.size()));
    items.push_back(output.value.sql + " AS " + names.back());
  }
  for (const SortKey& key : keys) {
    const std::string name = ColumnName(items.size());
    items.push_back(key.value.sql + " AS " + name);
    terms.push_back(SortTerms(name, key));
  }
  std::string rows = fmt::format("{} {}{}", select, fmt::join(items, ", "), tail);
  if (keys.empty()) return rows;
  return fmt::format("SELECT {} FROM ({}) ORDER BY {}", fmt::join(names, ", "), rows,
                     fmt::join(terms, ", "));
}

}  // namespace joist::sql
