#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/check/calls.h"
#include "sql/check/scope.h"
#include "sql/error.h"
#include "sql/syntax/tree.h"

namespace joist::sql {

/// A query for DuckDB, whose columns are named by position.
struct Relation {
  std::string sql;
  std::vector<Column> outputs;
};

/// Walks a tree, refuses whatever is not known to give GoogleSQL's answer, and writes the rest as
/// SQL for DuckDB. Nothing of the user's reaches that SQL but quoted literals.
class Checker {
 public:
  Checker(Database& database, const Catalog& catalog) : calls_(database), catalog_(catalog) {}

  Relation CheckQuery(const Node& node, const Scope* outer);
  Value CheckExpression(const Node& node, const Scope& scope);
  /// An expression in which `clause` allows no aggregate.
  Value CheckScalar(const Node& node, const Scope& scope, std::string_view clause);
  Value AsCondition(Value value, const Node& node, std::string_view clause);

  /// The tables that the queries so far read.
  const std::deque<Source>& sources() const { return sources_; }

 private:
  struct From {
    std::string sql;
    Scope scope;
  };
  struct Named {
    std::string name;
    Relation relation;  // whose `sql` is DuckDB's name for it
  };
  struct SortKey {
    Value value;
    Node order;
  };

  // expressions.cc
  Value CheckLiteral(const Node& node, Token token);
  Value CheckOperator(const Node& node, const Scope& scope);
  Value CheckFunction(const Node& node, const Scope& scope);
  Value CheckSymbol(const Node& node, const Scope& scope);
  Value CheckCast(const Node& node, const std::string& function, const Scope& scope);
  Value CheckSubscript(const Node& node, const Scope& scope);
  Value CheckConjunction(const Node& node, const Scope& scope);
  Value CheckCase(const Node& node, const Scope& scope);
  Value CheckSubquery(const Node& node, const Scope& scope);
  std::vector<Value> CheckAll(std::span<const Node> nodes, const Scope& scope);
  Value Call(const Node& node, const std::string& name, std::vector<Value> arguments,
             const Modifiers& modifiers = {});

  // select.cc
  Relation CheckSelect(const Node& node, const Scope* outer);
  std::vector<Column> CheckSelectList(const Node& node, const Scope& scope);
  std::vector<Value> CheckGroupBy(const Node& node, const Scope& scope,
                                  std::span<const Column> outputs);
  std::vector<SortKey> CheckOrderBy(const Node& node, const Scope& scope);
  static std::string SortTerms(const std::string& sql, const SortKey& key);

  // queries.cc
  std::string CheckWith(const Node& node, const Scope* outer);
  Relation CheckUnion(const Node& node, const Scope* outer);
  /// Selects `outputs` before `tail`, in the order of `keys`.
  static std::string Sorted(std::string_view select, std::span<const Column> outputs,
                            std::string_view tail, std::span<const SortKey> keys);

  // tables.cc
  From CheckFrom(const Node& node, const Scope* outer);
  From CheckTable(const Node& node, const Scope* outer);
  From CheckJoin(const Node& node, const Scope* outer);
  std::string MergeUsing(const Node& node, const Scope& left, const Scope& right, Scope& joined);
  Source& FindSource(const Node& node, const std::string& path);
  std::string NewAlias();

  Calls calls_;
  const Catalog& catalog_;
  std::deque<Source> sources_;
  std::vector<TableName> source_names_;
  std::vector<Named> named_queries_;  // those of WITH that are in sight, innermost last
  int aliases_ = 0;
};

/// Runs `step`, and adds the position of `node` to an InvalidQuery that has none.
template <class Step>
auto At(const Node& node, const Step& step) {
  try {
    return step();
  } catch (const InvalidQuery& error) {
    node.Fail(error.what());
  }
}

/// The modifier of a query that has this type, such as ORDER_MODIFIER.
std::optional<Node> FindModifier(const Node& query, std::string_view type);

/// Refuses a type that `clause` cannot group or sort exactly.
void RequireOrdered(const Node& node, const Value& value, std::string_view clause);

}  // namespace joist::sql
