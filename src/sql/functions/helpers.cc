#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "sql/functions/library.h"

namespace joist::sql {
namespace {

// What the bodies of overloads share.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
constexpr std::string_view kHelpers[] = {
    // The prefix is kOwnFailure. A NULL message gives NULL.
    "gs_fail(message) AS error('joist: ' || message)",
    "gs_all_known(items) AS list_count(items) = len(items)",
    "gs_unless_null(x, other) AS CASE WHEN other IS NOT NULL THEN x END",
    "gs_divisor(x, dividend) AS CASE WHEN x <> 0 THEN x WHEN x = 0 AND dividend IS NOT NULL"
    " THEN gs_fail('division by zero') END",

    // DuckDB has NaN equal to itself and above all else. In GoogleSQL it compares as false.
    "gs_unless_nan(result, x, other) AS result AND (NOT isnan(x) OR other IS NULL)",
    "gs_finite(result, a, b) AS CASE WHEN isfinite(a) AND isfinite(b) AND NOT isfinite(result)"
    " THEN gs_fail('Floating point error: the result is not finite') ELSE result END",
    // Rounds the exact value, where DuckDB would round its product with a power of ten.
    "gs_round(x, digits) AS CASE WHEN digits NOT BETWEEN 0 AND 15"
    " THEN gs_fail('Not supported: ROUND of FLOAT64 to fewer than 0 or more than 15 digits')"
    " WHEN abs(x) < 1e16 THEN CAST(gs_round_to(CAST(replace(left(printf('%.60f', x), -40), '.', '')"
    " AS HUGEINT), gs_power_of_ten(20 - digits)) || 'e-20' AS DOUBLE)"
    " WHEN digits IS NOT NULL THEN x END",
    "gs_power_of_ten(n) AS CAST('1' || repeat('0', n) AS HUGEINT)",
    "gs_round_to(n, unit) AS (n + sign(n) * (unit // 2)) // unit * unit",

    // DuckDB divides decimals as doubles, so NUMERIC is divided as a count of billionths.
    "gs_billionths(x) AS CAST(replace(CAST(x AS VARCHAR), '.', '') AS HUGEINT)",
    "gs_numeric(billionths) AS CAST(billionths AS DECIMAL(38,0)) * 0.000000001",
    "gs_rounded_quotient(a, b) AS CASE WHEN abs(a) % abs(b) > gs_power_of_ten(29)"
    " THEN gs_fail('Not supported: dividing NUMERIC values that are both above 1e20')"
    " ELSE sign(a) * sign(b) * (abs(a) // abs(b) * 1000000000"
    " + (abs(a) % abs(b) * 1000000000 + abs(b) // 2) // abs(b)) END",
    "gs_divide_numeric(a, b) AS list_transform([[gs_billionths(a), gs_billionths(b)]],"
    " lambda pair: gs_numeric(gs_rounded_quotient(pair[1], pair[2])))[1]",
    // In three products, since one with 18 decimals would overflow at 10^20.
    "gs_multiply_numeric(a, b) AS trunc(a) * b + (a - trunc(a)) * trunc(b)"
    " + round((a - trunc(a)) * (b - trunc(b)), 9)",

    "gs_date(x) AS CASE WHEN x NOT BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'"
    " THEN gs_fail('DATE value is out of range') ELSE CAST(x AS DATE) END",
    "gs_in_range(micros) AS micros BETWEEN -62135596800000000 AND 253402300799999999",
    "gs_timestamp(micros) AS make_timestamptz(CASE WHEN NOT gs_in_range(micros)"
    " THEN gs_fail('TIMESTAMP value is out of range') ELSE micros END)",
    "gs_utc(x) AS make_timestamp(epoch_us(x))",
    "gs_floor_divide(a, b) AS (a - (a % b + b) % b) // b",
    // Three decimals, or six, or none.
    R"(gs_seconds(text) AS regexp_replace(text, '\.000000$|(\.\d{3})000$', '\1'))",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace

std::string DefineHelpers(std::string_view sql, std::vector<std::string_view>& defined) {
  std::string statements;
  for (const std::string_view helper : kHelpers) {
    const std::string_view call = helper.substr(0, helper.find('(') + 1);
    if (!absl::StrContains(sql, call) || std::ranges::count(defined, call) > 0) continue;
    defined.push_back(call);
    statements += DefineHelpers(helper, defined);
    statements += fmt::format("CREATE MACRO {};", helper);
  }
  return statements;
}

}  // namespace joist::sql
