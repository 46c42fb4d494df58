#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/check/signature.h"
#include "sql/engine/database.h"

namespace joist::sql {

/// Past this, arguments are computed once and named, or the SQL would grow exponentially.
inline constexpr int kMaxCopyingDepth = 2;

/// What may stand inside the brackets of an aggregate, besides its arguments.
struct Modifiers {
  bool distinct = false;
  std::string order;  ///< DuckDB's ORDER BY clause, or empty
};

/// Applies the allow-list: picks an overload, coerces the arguments, expands its macro, and asks
/// DuckDB's binder for the type of the result. Everything throws InvalidQuery, without a position.
class Calls {
 public:
  explicit Calls(Database& database) : database_(database) {}

  Value Call(const std::string& name, std::vector<Value> arguments,
             const Modifiers& modifiers = {});

  /// `function` is CAST or SAFE_CAST. A literal is converted at once.
  Value Cast(Value value, const Field& type, std::string_view function = "CAST");

  /// Coerces the values to their supertype. `context` names them in the error.
  void Unify(std::span<Value* const> values, std::string_view context);

 private:
  Field ResultType(const Match& match);
  Value Fold(const Value& constant);

  Database& database_;
  std::vector<std::string_view> helpers_;
  std::map<std::string, std::string> bound_types_;  // by the question put to the binder
};

}  // namespace joist::sql
