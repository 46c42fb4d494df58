#include "values/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "joist/values/error.h"
#include "values/json_text.h"
#include "values/scalar_text.h"

namespace joist {
namespace {

template <class T>
Problem ParseFixed(std::string_view text, ColumnBuilder& column) {
  T value;
  const Problem problem = ParseText(text, value);
  if (problem == nullptr) column.AppendFixed(value);
  return problem;
}

template <class T>
Problem ParseLimitedDecimal(std::string_view text, ColumnBuilder& column) {
  T value;
  const Problem problem = ParseDecimal(text, column.field(), value);
  if (problem == nullptr) column.AppendFixed(value);
  return problem;
}

template <class T>
TextParser DecimalParser(const Field& field) {
  return field.precision || !field.attributes.empty() ? ParseLimitedDecimal<T> : ParseFixed<T>;
}

Problem ParseString(std::string_view text, ColumnBuilder& column) {
  column.AppendText(text);
  return nullptr;
}

Problem ParseLimitedString(std::string_view text, ColumnBuilder& column) {
  const Problem problem = CheckLength(column.field(), text);
  if (problem == nullptr) column.AppendText(text);
  return problem;
}

Problem ParseBytes(std::string_view text, ColumnBuilder& column) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) return "is not base64, the spelling of BYTES";
  return ParseLimitedString(bytes, column);
}

Problem ParseInterval(std::string_view text, ColumnBuilder& column) {
  Interval value;
  if (const Problem problem = ParseText(text, value)) return problem;
  char* out = column.ReserveText(kMaxScalarText);
  column.CommitText(WriteScalar(value, out) - out);
  return nullptr;
}

Problem ParseGeography(std::string_view text, ColumnBuilder& column) {
  const Problem problem = CheckGeography(text);
  if (problem == nullptr) column.AppendText(absl::StripAsciiWhitespace(text));
  return problem;
}

template <class T>
bool ParseBound(std::string_view text, std::optional<T>& bound) {
  text = absl::StripAsciiWhitespace(text);
  return absl::EqualsIgnoreCase(text, "UNBOUNDED") || absl::EqualsIgnoreCase(text, "NULL") ||
         ParseText(text, bound.emplace()) == nullptr;
}

template <class T>
void AppendBound(const std::optional<T>& bound, ColumnBuilder& column) {
  bound ? column.AppendFixed(*bound) : column.AppendNull();
}

template <class T>
Problem ParseRange(std::string_view text, ColumnBuilder& column) {
  text = absl::StripAsciiWhitespace(text);
  const std::size_t comma = text.find(',');
  Range<T> range;
  if (!text.starts_with('[') || !text.ends_with(')') || comma == std::string_view::npos ||
      !ParseBound(text.substr(1, comma - 1), range.start) ||
      !ParseBound(text.substr(comma + 1, text.size() - comma - 2), range.end)) {
    return "is not a RANGE of the field's type, spelled [start, end)";
  }
  if (range.start && range.end && *range.start >= *range.end) return kBackwardRange;
  AppendBound(range.start, column.child(0));
  AppendBound(range.end, column.child(1));
  column.CloseStruct();
  return nullptr;
}

TextParser RangeParser(Type element) {
  if (element == Type::kDate) return ParseRange<Date>;
  return element == Type::kDateTime ? ParseRange<DateTime> : ParseRange<Timestamp>;
}

void FormatBound(const ColumnView& bound, std::int64_t row, std::string& out) {
  if (bound.IsNull(row)) {
    out += "UNBOUNDED";
  } else {
    FormatValue(bound, row, out);
  }
}

[[noreturn]] void RefuseStruct(const Field& field) {
  throw Error(fmt::format("field {} is a STRUCT, which has no spelling as text", field.name));
}

}  // namespace

Problem CheckLength(const Field& field, std::string_view value) {
  const bool fits = !field.max_length || std::ssize(value) <= *field.max_length ||
                    (field.type == Type::kString &&
                     std::ranges::count_if(value, StartsCharacter) <= *field.max_length);
  return fits ? nullptr : "is longer than the field allows";
}

TextParser ParserFor(const Field& field) {
  switch (field.type) {
    case Type::kBool:
      return ParseFixed<bool>;
    case Type::kInt64:
      return ParseFixed<std::int64_t>;
    case Type::kFloat64:
      return ParseFixed<double>;
    case Type::kNumeric:
      return DecimalParser<Numeric>(field);
    case Type::kBigNumeric:
      return DecimalParser<BigNumeric>(field);
    case Type::kString:
      return field.max_length ? ParseLimitedString : ParseString;
    case Type::kBytes:
      return ParseBytes;
    case Type::kDate:
      return ParseFixed<Date>;
    case Type::kTime:
      return ParseFixed<Time>;
    case Type::kDateTime:
      return ParseFixed<DateTime>;
    case Type::kTimestamp:
      return ParseFixed<Timestamp>;
    case Type::kInterval:
      return ParseInterval;
    case Type::kGeography:
      return ParseGeography;
    case Type::kJson:
      return AppendJson;
    case Type::kRange:
      return RangeParser(field.fields[0].type);
    case Type::kStruct:
      break;
  }
  RefuseStruct(field);
}

void FormatValue(const ColumnView& column, std::int64_t row, std::string& out) {
  switch (column.field().type) {
    case Type::kBool:
      return AppendText(column.Bool(row), out);
    case Type::kInt64:
      return AppendText(column.Fixed<std::int64_t>(row), out);
    case Type::kFloat64:
      return AppendText(column.Fixed<double>(row), out);
    case Type::kNumeric:
      return AppendText(column.Fixed<Numeric>(row), out);
    case Type::kBigNumeric:
      return AppendText(column.Fixed<BigNumeric>(row), out);
    case Type::kDate:
      return AppendText(column.Fixed<Date>(row), out);
    case Type::kTime:
      return AppendText(column.Fixed<Time>(row), out);
    case Type::kDateTime:
      return AppendText(column.Fixed<DateTime>(row), out);
    case Type::kTimestamp:
      return AppendText(column.Fixed<Timestamp>(row), out);
    case Type::kString:
    case Type::kInterval:
    case Type::kGeography:
    case Type::kJson:
      out += column.Text(row);
      return;
    case Type::kBytes:
      out += absl::Base64Escape(column.Text(row));
      return;
    case Type::kRange:
      FormatBound(column.child(0), row, out += '[');
      FormatBound(column.child(1), row, out += ", ");
      out += ')';
      return;
    case Type::kStruct:
      RefuseStruct(column.field());
  }
}

std::string ExplainProblem(std::string_view text, Problem problem) {
  constexpr std::size_t kLongest = 80;
  if (text.size() <= kLongest) return fmt::format("{:?} {}", text, problem);
  std::size_t cut = kLongest;
  while (cut > 0 && !StartsCharacter(text[cut])) --cut;
  return fmt::format("{:?}... {}", text.substr(0, cut), problem);
}

}  // namespace joist
