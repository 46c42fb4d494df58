#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joist::sql {

/// A query taken apart, so that its groups can be tallied wherever their rows are. That makes a row
/// for each group, with a column for each key and each aggregate, and `rest` finishes the query.
struct Grouping {
  struct Key {
    std::string column;
    std::string expression;
  };
  struct Aggregate {
    std::string column;
    /// COUNT, COUNTIF, SUM, AVG, MIN, MAX, LOGICAL_AND or LOGICAL_OR.
    std::string function;
    std::string argument;  ///< empty for COUNT(*)
  };

  std::string filter;  ///< the condition of WHERE, or empty
  std::vector<Key> keys;
  std::vector<Aggregate> aggregates;
  /// Over the groups, under the table's name. Its columns are the query's, but not their names.
  std::string rest;
  /// The columns that `rest` selects, if it does nothing else.
  std::vector<std::string> selected;
};

/// Gives nothing unless the query is one SELECT that aggregates `table` with those functions alone.
/// It checks nothing: the parts mean what the query does only if a Query accepts that.
/// Throws InvalidQuery.
std::optional<Grouping> FindGrouping(std::string_view query, std::string_view table);

}  // namespace joist::sql
