#include <fmt/format.h>

#include "sql/functions/library.h"

namespace joist::sql {

Overloads MathFunctions() {
  const auto logarithm = [](std::string_view function) {
    return fmt::format(
        "CASE WHEN $1 = '-inf'::DOUBLE THEN 'nan'::DOUBLE"
        " WHEN $1 <= 0 THEN gs_fail('Logarithm of a number that is not positive') ELSE {}($1) END",
        function);
  };
  const auto numeric = [](std::string_view body) {
    return fmt::format("CAST({} AS DECIMAL(38,9))", body);
  };
  // Without these rows NUMERIC would be taken as FLOAT64, and give another type than GoogleSQL's.
  const std::string refused;
  return {
      {"ABS", "INT64", "abs($1)"},
      {"ABS", "FLOAT64", "abs($1)"},
      {"ABS", "NUMERIC", "abs($1)"},
      {"SIGN", "INT64", "CAST(sign($1) AS BIGINT)"},
      {"SIGN", "FLOAT64", "CASE WHEN isnan($1) THEN $1 ELSE sign($1) END"},
      {"SIGN", "NUMERIC", numeric("sign($1)")},
      {"ROUND", "FLOAT64", "round($1)"},
      {"ROUND", "NUMERIC", numeric("round($1)")},
      {"ROUND", "FLOAT64 INT64", "gs_round($1, $2)"},
      {"ROUND", "NUMERIC INT64",
       "CASE WHEN $2 >= 9 THEN $1"
       " ELSE gs_numeric(gs_round_to(gs_billionths($1), gs_power_of_ten(9 - $2))) END"},
      {"TRUNC", "FLOAT64", "trunc($1)"},
      {"TRUNC", "NUMERIC", numeric("trunc($1)")},
      {"FLOOR", "FLOAT64", "floor($1)"},
      {"FLOOR", "NUMERIC", numeric("floor($1)")},
      {"CEIL", "FLOAT64", "ceil($1)"},
      {"CEIL", "NUMERIC", numeric("ceil($1)")},
      {"DIV", "INT64 INT64", "$1 // gs_divisor($2, $1)"},
      {"MOD", "INT64 INT64", "$1 % CASE WHEN $2 = -1 THEN 1 ELSE gs_divisor($2, $1) END"},
      {"SAFE_DIVIDE", "FLOAT64 FLOAT64",
       "CASE WHEN $2 <> 0 AND (isfinite($1 / $2) OR NOT isfinite($1) OR NOT isfinite($2))"
       " THEN $1 / $2 END"},
      {"SAFE_DIVIDE", "NUMERIC NUMERIC",
       "CASE WHEN abs(gs_billionths($1)) // nullif(abs(gs_billionths($2)), 0) < gs_power_of_ten(29)"
       " THEN gs_divide_numeric($1, $2) END"},
      {"IEEE_DIVIDE", "FLOAT64 FLOAT64", "$1 / $2"},
      {"SQRT", "FLOAT64",
       "CASE WHEN $1 < 0 THEN gs_fail('Argument to SQRT cannot be negative') ELSE sqrt($1) END"},
      {"SQRT", "NUMERIC", refused},
      {"POW", "FLOAT64 FLOAT64", "gs_finite(pow($1, $2), $1, $2)"},
      {"POW", "NUMERIC NUMERIC", refused},
      {"EXP", "FLOAT64", "gs_finite(exp($1), $1, 0)"},
      {"EXP", "NUMERIC", refused},
      {"LN", "FLOAT64", logarithm("ln")},
      {"LN", "NUMERIC", refused},
      {"LOG10", "FLOAT64", logarithm("log10")},
      {"LOG10", "NUMERIC", refused},
      {"IS_NAN", "FLOAT64", "isnan($1)"},
      {"IS_INF", "FLOAT64", "isinf($1)"},
      {"GREATEST", "COMPARABLE...", "CASE WHEN gs_all_known([$1...]) THEN greatest($1...) END"},
      {"GREATEST", "FLOAT64...", "CASE WHEN gs_all_known([$1...]) THEN greatest($1...) END"},
      {"LEAST", "COMPARABLE...", "CASE WHEN gs_all_known([$1...]) THEN least($1...) END"},
      {"LEAST", "FLOAT64...",
       "CASE WHEN NOT gs_all_known([$1...]) THEN NULL"
       " WHEN isnan(greatest($1...)) THEN 'nan'::DOUBLE ELSE least($1...) END"},
  };
}

}  // namespace joist::sql
