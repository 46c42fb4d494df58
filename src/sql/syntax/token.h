#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "joist/values/schema.h"

namespace joist::sql {

inline constexpr std::size_t kMaxQueryBytes = std::size_t{1} << 20;

struct Token {
  enum class Kind { kName, kKeyword, kLiteral, kNull, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  /// Without quotes or escapes. Keywords are in upper case.
  std::string text;
  Type type = Type::kString;  ///< of a literal
  std::size_t begin = 0;      ///< offsets in the query
  std::size_t end = 0;

  /// Whether this is the given keyword, symbol or, in any letter case, name without backticks.
  bool Is(std::string_view word) const;
};

/// GoogleSQL's tokens, without comments. The last is kEnd. Throws InvalidQuery.
std::vector<Token> Tokenize(std::string_view query);

/// Throws InvalidQuery, as `message at [line:column]`.
[[noreturn]] void FailAt(std::string_view query, std::size_t offset, std::string_view message);

}  // namespace joist::sql
