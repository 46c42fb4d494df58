#include <fmt/format.h>

#include "sql/functions/library.h"

namespace joist::sql {

Overloads StringFunctions() {
  // DuckDB maps case one character to one. Unicode has longer rules for these.
  const auto change_case = [](std::string_view call, std::string_view special) {
    return fmt::format(
        "CASE WHEN regexp_matches($1, '[{0}]') THEN gs_fail('Not supported: changing the case of '"
        " || regexp_extract($1, '[{0}]')) ELSE {1} END",
        special, call);
  };
  const std::string white_space =
      "E'\\t\\n\\f\\r ' || chr(11) || '\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006"
      "\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000'";
  const std::string start =
      "CASE WHEN $2 > length($1) THEN length($1) + 1 WHEN $2 > 0 THEN $2"
      " WHEN $2 = 0 OR $2 < -length($1) THEN 1 ELSE length($1) + $2 + 1 END";
  Overloads table = {
      {"||", "STRING STRING", "$1 || $2"},
      {"CONCAT", "STRING...", "CASE WHEN gs_all_known([$1...]) THEN concat($1...) END"},
      {"LIKE", "STRING STRING",
       R"(CASE WHEN regexp_matches($2, '(^|[^\\])(\\\\)*\\\z'))"
       R"( THEN gs_fail('LIKE pattern ends with a backslash') ELSE $1 LIKE $2 ESCAPE '\' END)"},
      {"LENGTH", "STRING", "length($1)"},
      {"LENGTH", "BYTES", "octet_length($1)"},
      {"CHAR_LENGTH", "STRING", "length($1)"},
      {"BYTE_LENGTH", "STRING", "strlen($1)"},
      {"BYTE_LENGTH", "BYTES", "octet_length($1)"},
      {"LOWER", "STRING", change_case("lower($1)", "İΣ")},
      {"UPPER", "STRING",
       change_case("upper(replace($1, 'ß', 'SS'))",
                   "ŉǰ\u0390\u03b0ևẖ-ẚ\u1f50-\u1ffc\ufb00-\ufb17")},
      {"STARTS_WITH", "STRING STRING", "starts_with($1, $2)"},
      {"ENDS_WITH", "STRING STRING", "ends_with($1, $2)"},
      {"STRPOS", "STRING STRING", "strpos($1, $2)"},
      {"REPLACE", "STRING STRING STRING", "replace($1, $2, $3)"},
      {"REGEXP_CONTAINS", "STRING STRING", "regexp_matches($1, $2)"},
  };
  for (const char* name : {"SUBSTR", "SUBSTRING"}) {
    table.push_back({name, "STRING INT64", fmt::format("substr($1, {})", start)});
    table.push_back({name, "STRING INT64 INT64",
                     fmt::format("CASE WHEN $3 < 0 AND $1 IS NOT NULL AND $2 IS NOT NULL THEN"
                                 " gs_fail('Third argument in SUBSTR() cannot be negative')"
                                 " WHEN $3 >= 0 THEN substr($1, {}, least($3, length($1))) END",
                                 start)});
  }
  for (const char* name : {"TRIM", "LTRIM", "RTRIM"}) {
    table.push_back({name, "STRING", fmt::format("{}($1, {})", name, white_space)});
    table.push_back({name, "STRING STRING", fmt::format("{}($1, $2)", name)});
  }
  return table;
}

}  // namespace joist::sql
