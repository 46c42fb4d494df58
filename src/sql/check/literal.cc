#include "sql/check/literal.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <cmath>

#include "sql/engine/database.h"
#include "sql/error.h"

namespace joist::sql {
namespace {

std::string EngineSpelling(const Token& token) {
  switch (token.type) {
    case Type::kInt64:
      return std::to_string(IntegerOf(token));
    case Type::kFloat64: {
      double number = 0;
      if (!absl::SimpleAtod(token.text, &number) || !std::isfinite(number)) {
        throw InvalidQuery("Invalid floating point literal: " + token.text);
      }
      return fmt::format("'{}'", number);
    }
    case Type::kBytes:
      return fmt::format("from_hex('{}')", absl::BytesToHexString(token.text));
    default:
      return QuoteText(token.text);
  }
}

}  // namespace

Value PlainLiteral(const Token& token) {
  Value value = token.kind == Token::Kind::kNull
                    ? Computed("NULL", TypeOf(Type::kInt64))
                    : Computed(EngineSpelling(token), TypeOf(token.type));
  value.literal = token;
  return value;
}

std::int64_t IntegerOf(const Token& token) {
  std::int64_t number = 0;
  const bool is_hex = token.text.find_first_of("xX") != std::string::npos;
  if (!(is_hex ? absl::SimpleHexAtoi(token.text, &number)
               : absl::SimpleAtoi(token.text, &number))) {
    throw InvalidQuery("Invalid integer literal: " + token.text);
  }
  return number;
}

}  // namespace joist::sql
