#pragma once

#include "sql/check/value.h"
#include "sql/syntax/token.h"

namespace joist::sql {

/// A NULL, or a literal of BOOL, INT64, FLOAT64, STRING or BYTES. A number's text may have a sign.
/// Throws InvalidQuery.
Value PlainLiteral(const Token& token);

/// The value of an INT64 literal.
std::int64_t IntegerOf(const Token& token);

}  // namespace joist::sql
