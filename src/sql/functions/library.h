#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The allow-list: every function, operator and cast that Joist runs. To add one, add a row to a
// table here and a case to tests/sql/cases, which compares it with the reference evaluator.
namespace joist::sql {

struct Overload {
  /// As GoogleSQL spells it. A date part belongs to the name: `DATE_TRUNC MONTH`.
  std::string name;
  /// Types, separated by spaces. A last one that ends in `...` may repeat. Besides real types:
  ///   ANY         any type, the same for each such parameter
  ///   COMPARABLE  the same, of a type that DuckDB orders as GoogleSQL does; so not FLOAT64
  ///   ARRAY       any array
  /// Of the overloads that need the least coercion, the first is taken.
  std::string parameters;
  /// A macro in DuckDB's SQL. `$1` is the first argument, and `$2...` all from the second. DuckDB's
  /// binder gives the result's type, which must be one of BigQuery's.
  /// In an aggregate, `$1` takes DISTINCT with it, and `$ORDER` stands for ORDER BY.
  /// Empty for an overload that GoogleSQL has and Joist refuses.
  std::string body;
  bool is_aggregate = false;
};

using Overloads = std::vector<Overload>;

/// In the order of their table. Empty for a name that is not allowed.
std::span<const Overload> FindOverloads(std::string_view name);

/// Statements that define the `gs_` macros which `sql` uses, and which are not yet in `defined`.
std::string DefineHelpers(std::string_view sql, std::vector<std::string_view>& defined);

Overloads Operators();
Overloads Aggregates();
Overloads MathFunctions();
Overloads StringFunctions();
Overloads TimeFunctions();
/// Named `CAST INT64`, `SAFE_CAST INT64` and so on.
Overloads Casts();

}  // namespace joist::sql
