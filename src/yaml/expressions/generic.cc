// Beam's `generic` language: a field, a literal, or one comparison of two of those.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <arrow/array/data.h>
#include <fmt/format.h>

#include <algorithm>
#include <compare>

#include "values/arrow_bridge.h"
#include "values/text.h"
#include "yaml/columns.h"
#include "yaml/expressions/formula.h"

namespace joist::yaml {
namespace {

struct Comparison {
  std::string_view symbol;
  std::string_view sql;
  bool if_less, if_equal, if_greater, if_unordered;

  /// As in Beam's Python, NULL equals itself and nothing else.
  bool takes_null() const { return if_less == if_greater; }
  bool Holds(std::partial_ordering order) const {
    return order < 0 ? if_less : order == 0 ? if_equal : order > 0 ? if_greater : if_unordered;
  }
};

constexpr Comparison kComparisons[] = {
    {"==", "IS NOT DISTINCT FROM", false, true, false, false},
    {"!=", "IS DISTINCT FROM", true, false, true, true},
    {"<=", "<=", true, true, false, false},
    {">=", ">=", false, true, true, false},
    {"<", "<", true, false, false, false},
    {">", ">", false, false, true, false},
};

struct Atom {
  std::string text;             // a field's name, or a literal without its quotes
  std::optional<Type> literal;  // its type, if it is one

  std::string AsSql() const {
    if (!literal) return "`" + text + "`";
    return literal == Type::kString ? '"' + text + '"' : text;
  }
};

Atom ParseAtom(std::string_view text, const Spec& where) {
  text = absl::StripAsciiWhitespace(text);
  if (text.size() >= 2 && text.starts_with('"') &&
      text.find_first_of("\"\\", 1) == text.size() - 1) {
    return {std::string(text.substr(1, text.size() - 2)), Type::kString};
  }
  if (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false")) {
    return {std::string(text), Type::kBool};
  }
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (!digits.empty() && digits.find_first_not_of("0123456789.") == std::string_view::npos) {
    return {std::string(text), absl::StrContains(digits, '.') ? Type::kFloat64 : Type::kInt64};
  }
  if (text.empty() || text.find_first_of("\"'`\\()*+/<=>!") != std::string_view::npos) {
    where.Fail(
        "a generic expression is a field, a number, a \"string\" or one comparison of those; "
        "for more, set `language: sql`");
  }
  return {std::string(text)};
}

Evaluator BindLiteral(const Atom& atom, const Spec& where) {
  const Field field{.type = *atom.literal};
  const auto repeated = [=](std::int64_t count) {
    ColumnBuilder column(field);
    if (const Problem problem = ParserFor(field)(atom.text, column)) {
      where.Fail(ExplainProblem(atom.text, problem));
    }
    const auto type = ToArrow(field)->type();
    const auto one = column.Finish(type);
    const ColumnView value(field, *one);
    while (count-- > 0) column.AppendFrom(value, 0);
    return column.Finish(type);
  };
  repeated(0);
  return {field, [repeated](const RowBatch& rows) { return repeated(rows.size()); }};
}

Evaluator BindAtom(const Atom& atom, const SchemaPtr& schema, const Spec& where) {
  return atom.literal ? BindLiteral(atom, where) : CopyFormula(atom.text, where).bind(schema);
}

bool IsNumber(const Field& field) {
  return field.type == Type::kInt64 || field.type == Type::kFloat64;
}

// A long double holds every INT64 and every FLOAT64.
long double NumberAt(const ColumnView& column, std::int64_t row) {
  if (column.field().type == Type::kInt64) return column.Fixed<std::int64_t>(row);
  return column.Fixed<double>(row);
}

std::partial_ordering Order(const ColumnView& left, const ColumnView& right, std::int64_t row) {
  if (left.field().type == Type::kString) return left.Text(row) <=> right.Text(row);
  if (left.field().type == Type::kBool) return left.Bool(row) <=> right.Bool(row);
  return NumberAt(left, row) <=> NumberAt(right, row);
}

std::shared_ptr<arrow::ArrayData> Compare(const Evaluator& left, const Comparison& comparison,
                                          const Evaluator& right, const RowBatch& rows) {
  const auto left_data = left.evaluate(rows);
  const auto right_data = right.evaluate(rows);
  const ColumnView a(left.field, *left_data);
  const ColumnView b(right.field, *right_data);
  const Field field{.type = Type::kBool};
  ColumnBuilder result(field);
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    if (!a.IsNull(row) && !b.IsNull(row)) {
      result.AppendBool(comparison.Holds(Order(a, b, row)));
    } else if (comparison.takes_null()) {
      result.AppendBool(comparison.Holds(a.IsNull(row) <=> b.IsNull(row)));
    } else {
      result.AppendNull();
    }
  }
  return result.Finish(ToArrow(field)->type());
}

Evaluator BindComparison(const Atom& first, const Comparison& comparison, const Atom& second,
                         const SchemaPtr& schema, const Spec& where) {
  Evaluator left = BindAtom(first, schema, where);
  Evaluator right = BindAtom(second, schema, where);
  const std::string type = DescribeType(left.field);
  const bool are_alike = type == DescribeType(right.field) && (type == "STRING" || type == "BOOL");
  const bool are_numbers = IsNumber(left.field) && left.field.mode != Mode::kRepeated &&
                           IsNumber(right.field) && right.field.mode != Mode::kRepeated;
  if (!are_alike && !are_numbers) {  // dates, decimals and mistakes are left to SQL's rules
    const auto bind = [&](std::string_view symbol) {
      const std::string sql = fmt::format("{} {} {}", first.AsSql(), symbol, second.AsSql());
      return SqlFormula(sql, where).bind(schema);
    };
    if (comparison.takes_null()) bind("=");  // refuses a mistake in words nearer the user's own
    return bind(comparison.sql);
  }
  return {{.type = Type::kBool},
          [left = std::move(left), comparison, right = std::move(right)](const RowBatch& rows) {
            return Compare(left, comparison, right, rows);
          }};
}

}  // namespace

Formula GenericFormula(const Spec& text) {
  const std::string_view whole = text.Text();
  const std::size_t after_string = whole.starts_with('"') ? whole.find('"', 1) : 0;
  const std::size_t at = std::min(whole.find_first_of("<>=!", after_string), whole.size());
  for (const Comparison& comparison : kComparisons) {
    if (!whole.substr(at).starts_with(comparison.symbol)) continue;
    const Atom left = ParseAtom(whole.substr(0, at), text);
    const Atom right = ParseAtom(whole.substr(at + comparison.symbol.size()), text);
    Formula formula{.bind = [=](const SchemaPtr& schema) {
      return BindComparison(left, comparison, right, schema, text);
    }};
    for (const Atom& atom : {left, right}) {
      if (!atom.literal) formula.inputs.push_back(atom.text);
    }
    return formula;
  }
  const Atom atom = ParseAtom(whole, text);
  if (!atom.literal) return CopyFormula(atom.text, text);
  return {.bind = [=](const SchemaPtr& /*schema*/) { return BindLiteral(atom, text); }};
}

}  // namespace joist::yaml
