#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "joist/values/schema.h"
#include "sql/syntax/token.h"

namespace joist::sql {

/// An expression that passed the allow-list, translated for DuckDB.
struct Value {
  enum class Kind { kComputed, kColumn, kOuterColumn, kAggregate, kSubquery };

  std::string sql;  ///< safe to use as an operand, without brackets
  Field type;       ///< as TypeOf gives it
  Kind kind = Kind::kComputed;
  std::string name;  ///< of a column
  std::vector<Value> operands;
  /// A literal coerces to more types than a column does.
  std::optional<Token> literal;
  /// How many macros that copy their arguments are nested in `sql`.
  int copying_depth = 0;

  bool is_null_literal() const { return literal && literal->kind == Token::Kind::kNull; }
  bool Is(Type scalar) const { return type.type == scalar && type.mode != Mode::kRepeated; }
  /// This or the first operand, at any depth, that is of the kind.
  const Value* Find(Kind wanted) const;
};

/// `sql`, cast to its type, since DuckDB gives an expression of NULLs a type of its own.
Value Computed(std::string_view sql, Field type, std::vector<Value> operands = {});

/// A field without its name, limits, description or REQUIRED.
Field TypeOf(const Field& field);
inline Field TypeOf(Type type) { return {.type = type}; }

/// Whether DuckDB groups and sorts the type exactly. FLOAT64 is among them, with NaN out of place.
bool IsOrdered(const Field& type);

/// A member of a STRUCT, if it has one of that name.
std::optional<Value> MemberOf(const Value& parent, std::string_view name);

/// The first column or subquery in `value` that is neither aggregated nor inside one of `keys`.
const Value* FindUngrouped(const Value& value, std::span<const Value> keys, Value::Kind kind);

}  // namespace joist::sql
