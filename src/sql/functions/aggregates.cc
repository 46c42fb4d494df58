#include <fmt/format.h>

#include "sql/functions/library.h"

namespace joist::sql {

Overloads Aggregates() {
  const auto finite = [](std::string_view result) {
    return fmt::format("gs_finite({}, min($1), max($1))", result);
  };
  Overloads table = {
      {"COUNT", "", "count(*)"},
      {"COUNT", "ANY", "count($1)"},
      {"COUNTIF", "BOOL", "CAST(coalesce(count_if($1), 0) AS BIGINT)"},
      {"SUM", "INT64",
       "CASE WHEN count($1) > 0"
       " THEN coalesce(TRY_CAST(sum($1) AS BIGINT), gs_fail('int64 overflow')) END"},
      {"SUM", "FLOAT64", finite("sum($1)")},
      {"SUM", "NUMERIC",
       "CASE WHEN abs(sum($1)) > 99999999999999999999999999999.999999999"
       " THEN gs_fail('numeric overflow') ELSE sum($1) END"},
      {"AVG", "INT64", "avg($1)"},
      {"AVG", "FLOAT64", finite("avg($1)")},
      {"AVG", "NUMERIC", "gs_divide_numeric(sum($1), CAST(count($1) AS DECIMAL(38,9)))"},
      {"MIN", "COMPARABLE", "min($1)"},
      {"MIN", "FLOAT64", "CASE WHEN isnan(max($1)) THEN max($1) ELSE min($1) END"},
      {"MAX", "COMPARABLE", "max($1)"},
      {"MAX", "FLOAT64", "max($1)"},
      {"ANY_VALUE", "ANY", "any_value($1)"},
      {"LOGICAL_AND", "BOOL", "bool_and($1)"},
      {"LOGICAL_OR", "BOOL", "bool_or($1)"},
      {"STRING_AGG", "STRING", "string_agg($1, ',' $ORDER)"},
      {"STRING_AGG", "STRING STRING",
       "CASE WHEN $2 IS NULL THEN gs_fail('The delimiter of STRING_AGG must not be NULL')"
       " ELSE string_agg($1, $2 $ORDER) END"},
  };
  for (Overload& overload : table) overload.is_aggregate = true;
  return table;
}

}  // namespace joist::sql
