#include <fmt/format.h>

#include <cstdint>

#include "sql/functions/library.h"

// A TIMESTAMP is taken apart in UTC. No function takes a time zone.
namespace joist::sql {
namespace {

struct Part {
  std::string name;
  std::string macro;  // of `{0}`
};

struct Unit {
  std::string name;
  std::int64_t micros;
};

std::string Of(const Part& part, std::string_view value) {
  return fmt::format(fmt::runtime(part.macro), value);
}

void AddExtraction(Overloads& table) {
  const Part date_parts[] = {
      {"YEAR", "year({0})"},
      {"QUARTER", "quarter({0})"},
      {"MONTH", "month({0})"},
      {"DAY", "day({0})"},
      {"DAYOFWEEK", "dayofweek({0}) + 1"},
      {"DAYOFYEAR", "dayofyear({0})"},
      {"WEEK", "(dayofyear({0}) + 6 - dayofweek({0})) // 7"},
      {"ISOWEEK", "week({0})"},
      {"ISOYEAR", "isoyear({0})"},
  };
  const Part time_parts[] = {
      {"HOUR", "hour({0})"},
      {"MINUTE", "minute({0})"},
      {"SECOND", "second({0})"},
      {"MILLISECOND", "millisecond({0}) % 1000"},
      {"MICROSECOND", "microsecond({0}) % 1000000"},
  };
  const auto add = [&](const Part& part, const char* own_type) {
    table.push_back({"EXTRACT " + part.name, own_type, Of(part, "$1")});
    table.push_back({"EXTRACT " + part.name, "DATETIME", Of(part, "$1")});
    table.push_back({"EXTRACT " + part.name, "TIMESTAMP", Of(part, "gs_utc($1)")});
  };
  for (const Part& part : date_parts) add(part, "DATE");
  for (const Part& part : time_parts) add(part, "TIME");
}

void AddCalendarArithmetic(Overloads& table) {
  const Part lengths[] = {
      {"DAY", "to_days({0})"},         {"WEEK", "to_weeks({0})"}, {"MONTH", "to_months({0})"},
      {"QUARTER", "to_quarters({0})"}, {"YEAR", "to_years({0})"},
  };
  for (const Part& part : lengths) {
    const std::string length = Of(part, "CAST(gs_unless_null($2, $1) AS INTEGER)");
    table.push_back({"DATE_ADD " + part.name, "DATE INT64", "gs_date($1 + " + length + ")"});
    table.push_back({"DATE_SUB " + part.name, "DATE INT64", "gs_date($1 - " + length + ")"});
  }
  const Part counts[] = {
      {"DAY", "({0} - DATE '0001-01-01')"},
      {"WEEK", "({0} - DATE '0001-01-01' + 1) // 7"},
      {"MONTH", "(year({0}) * 12 + month({0}))"},
      {"QUARTER", "(year({0}) * 4 + quarter({0}))"},
      {"YEAR", "year({0})"},
  };
  for (const Part& part : counts) {
    table.push_back(
        {"DATE_DIFF " + part.name, "DATE DATE", Of(part, "$1") + " - " + Of(part, "$2")});
  }
  const Part starts[] = {
      {"DAY", "CAST({0} AS DATE)"},
      {"WEEK", "CAST({0} AS DATE) - CAST(dayofweek({0}) AS INTEGER)"},
      {"MONTH", "date_trunc('month', {0})"},
      {"QUARTER", "date_trunc('quarter', {0})"},
      {"YEAR", "date_trunc('year', {0})"},
  };
  for (const Part& part : starts) {
    table.push_back({"DATE_TRUNC " + part.name, "DATE", "gs_date(" + Of(part, "$1") + ")"});
    if (part.name == "DAY") continue;  // AddClockArithmetic has it
    table.push_back({"TIMESTAMP_TRUNC " + part.name, "TIMESTAMP",
                     "gs_timestamp(epoch_us(" + Of(part, "gs_utc($1)") + "))"});
  }
}

void AddClockArithmetic(Overloads& table) {
  const Unit units[] = {
      {"MICROSECOND", 1},     {"MILLISECOND", 1'000},  {"SECOND", 1'000'000},
      {"MINUTE", 60'000'000}, {"HOUR", 3'600'000'000}, {"DAY", 86'400'000'000},
  };
  for (const Unit& unit : units) {
    const auto add = [&](const std::string& name, const char* parameters, const char* macro) {
      table.push_back(
          {name + unit.name, parameters, fmt::format(fmt::runtime(macro), unit.micros)});
    };
    add("TIMESTAMP_ADD ", "TIMESTAMP INT64",
        "gs_timestamp(epoch_us($1) + gs_unless_null($2, $1) * {0})");
    add("TIMESTAMP_SUB ", "TIMESTAMP INT64",
        "gs_timestamp(epoch_us($1) - gs_unless_null($2, $1) * {0})");
    add("TIMESTAMP_DIFF ", "TIMESTAMP TIMESTAMP", "(epoch_us($1) - epoch_us($2)) // {0}");
    add("TIMESTAMP_TRUNC ", "TIMESTAMP",
        "make_timestamptz(gs_floor_divide(epoch_us($1), {0}) * {0})");
  }
  const Unit epochs[] = {{"MICROS", 1}, {"MILLIS", 1'000}, {"SECONDS", 1'000'000}};
  for (const auto& [name, micros] : epochs) {
    table.push_back({"TIMESTAMP_" + name, "INT64", fmt::format("gs_timestamp($1 * {})", micros)});
    table.push_back(
        {"UNIX_" + name, "TIMESTAMP", fmt::format("gs_floor_divide(epoch_us($1), {})", micros)});
  }
}

}  // namespace

Overloads TimeFunctions() {
  Overloads table = {
      {"CURRENT_TIMESTAMP", "", "now()"},
      {"CURRENT_DATE", "", "CAST(gs_utc(now()) AS DATE)"},
      {"DATE", "TIMESTAMP", "CAST(gs_utc($1) AS DATE)"},
      {"DATE", "DATETIME", "CAST($1 AS DATE)"},
      {"DATE", "INT64 INT64 INT64", "gs_date(make_date($1, $2, $3))"},
      {"DATETIME", "TIMESTAMP", "gs_utc($1)"},
      {"DATETIME", "DATE", "CAST($1 AS TIMESTAMP)"},
      {"EXTRACT DATE", "TIMESTAMP", "CAST(gs_utc($1) AS DATE)"},
      {"EXTRACT DATE", "DATETIME", "CAST($1 AS DATE)"},
      {"UNIX_DATE", "DATE", "$1 - DATE '1970-01-01'"},
  };
  for (const Overload& cast : Casts()) {
    if (cast.name == "CAST TIMESTAMP") table.push_back({"TIMESTAMP", cast.parameters, cast.body});
  }
  AddExtraction(table);
  AddCalendarArithmetic(table);
  AddClockArithmetic(table);
  return table;
}

}  // namespace joist::sql
