#include <fmt/format.h>

#include <cmath>

#include "values/json_text.h"
#include "values/ranges.h"
#include "values/row_json.h"
#include "values/scalar_text.h"
#include "yaml/columns.h"
#include "yaml/steps/formula_steps.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

constexpr double kMostSeconds = 1e12;  // past every TIMESTAMP, and within an INT64 of microseconds

/// Of a value that is not NULL.
std::optional<Timestamp> TimestampAt(const ColumnView& column, std::int64_t row) {
  const Type type = column.field().type;
  if (type == Type::kTimestamp || type == Type::kDateTime) return column.Fixed<Timestamp>(row);
  Timestamp value;
  if (type == Type::kInt64 || type == Type::kFloat64) {
    const double seconds =
        type == Type::kInt64 ? column.Fixed<std::int64_t>(row) : column.Fixed<double>(row);
    if (!(std::abs(seconds) < kMostSeconds)) return std::nullopt;
    value.micros = std::llround(seconds * 1e6L);
    return InRange(value) ? std::optional(value) : std::nullopt;
  }
  if (type == Type::kNumeric) {
    const Int128 nanos = column.Fixed<Numeric>(row).billionths;
    if (std::abs(static_cast<double>(nanos)) >= kMostSeconds * 1e9) return std::nullopt;
    value.micros = static_cast<std::int64_t>(nanos / 1000 - (nanos % 1000 < 0 ? 1 : 0));
    return InRange(value) ? std::optional(value) : std::nullopt;
  }
  std::string text;
  FormatValue(column, row, text);
  if (type == Type::kJson && text.starts_with('"')) text = UnquoteJson(text);
  return ParseText(text, value) == nullptr ? std::optional(value) : std::nullopt;
}

void StampRows(const Spec& where, const ColumnView& column, const RowBatch& rows,
               RowContext& context) {
  std::vector<Instant> instants(rows.size());
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    if (const auto value = column.IsNull(row) ? std::nullopt : TimestampAt(column, row)) {
      instants[row] =
          Instant(std::chrono::floor<Duration>(std::chrono::microseconds(value->micros)));
    } else {
      std::string shown;
      AppendJsonValue(column, row, shown);
      context.faults.Add(row, fmt::format("ValueError: {:.60} is not a timestamp", shown), where);
    }
  }
  context.EmitSound(rows, instants);
}

Outputs ExpandAssignTimestamps(const Application& use) {
  const Spec where = use.config.Require("timestamp");
  const auto check = [where](const std::string& type) {
    if (!IsAmong(
            {{"TIMESTAMP", "DATETIME", "DATE", "INT64", "FLOAT64", "NUMERIC", "STRING", "JSON"}},
            type)) {
      where.Fail("`timestamp` must be a point in time or a number of seconds, not " + type);
    }
  };
  RowStep step = Choice(ParseFormula(where, use.config), check, std::bind_front(StampRows, where));
  step.handles_errors = use.handles_errors();
  step.needs_windows = true;
  return ApplyRowStep(use.input(), step);
}

}  // namespace

void AddAssignTimestamps(Registry& registry) {
  registry.Add({
      .name = "AssignTimestamps",
      .summary = "Sets each row's timestamp, to the millisecond. In a stream, one that is set back "
                 "may make its row late.",
      .keys = {{"timestamp", KeyType::kExpression,
                "A TIMESTAMP or its text, a DATETIME or DATE in UTC, or seconds since 1970.", true},
               LanguageKey(),
               ErrorHandlingKey()},
      .expand = ExpandAssignTimestamps,
  });
}

}  // namespace joist::yaml
