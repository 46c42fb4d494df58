#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sql/syntax/token.h"

namespace joist::sql {

enum class Form { kQuery, kExpression };

inline constexpr std::size_t kMaxNesting = 100;  // of brackets

/// The shape of a query, spelled so that DuckDB's parser builds the tree that GoogleSQL means.
/// None of the user's text is in it: the name in token N is `"N"`, and the literal `$N+1`. So only
/// the keywords that are let through can be keywords, and DuckDB's own syntax is out of reach.
///
///   GoogleSQL                 shape
///   CAST(x AS T)              CAST(x, T), as a call
///   EXTRACT(P FROM x)         EXTRACT(P, x)
///   INTERVAL n P              INTERVAL(n, P)
///   CASE x WHEN               CASE WHEN $case THEN x WHEN, since DuckDB would copy x
///   x IS TRUE                 x IS NOT DISTINCT FROM TRUE
///   a < b                     a <@ b, since DuckDB reads NOT a < b as a >= b, unlike NaN
///   a || b                    a % b, which binds as tightly
///   FROM a, b                 FROM a CROSS JOIN b, which binds from the left
///   FROM my-project.ds.t      one name
///   DATE '2025-03-01'         one literal
///   * EXCEPT (a)              * EXCLUDE (a)
struct Shape {
  std::string text;
  std::vector<Token> tokens;
  std::vector<std::size_t> offsets;  ///< where in `text` each token begins
};

/// An expression becomes a SELECT of it. Throws InvalidQuery for syntax that is not supported.
Shape Rewrite(std::string_view query, Form form);

}  // namespace joist::sql
