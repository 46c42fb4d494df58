#include "sql/check/calls.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "sql/check/literal.h"
#include "sql/engine/transfer.h"
#include "sql/error.h"
#include "values/scalar_text.h"

namespace joist::sql {
namespace {

std::string Expand(std::string_view body, std::span<const std::string> arguments,
                   const Modifiers& modifiers = {}) {
  std::string sql;
  for (std::size_t mark = 0; (mark = body.find('$')) != std::string_view::npos;) {
    sql += body.substr(0, mark);
    body.remove_prefix(mark + 1);
    if (absl::ConsumePrefix(&body, "ORDER")) {
      sql += modifiers.order;
      continue;
    }
    const std::size_t index = body.front() - '1';
    body.remove_prefix(1);
    if (index == 0 && modifiers.distinct) sql += "DISTINCT ";
    const std::size_t count = absl::ConsumePrefix(&body, "...") ? arguments.size() - index : 1;
    sql += fmt::to_string(fmt::join(arguments.subspan(index, count), ", "));
  }
  return sql.append(body);
}

bool CopiesArguments(std::string_view body) {
  const auto repeats = [&](const char* mark) { return body.find(mark) != body.rfind(mark); };
  return absl::StrContains(body, "gs_") || repeats("$1") || repeats("$2") || repeats("$3");
}

std::string ExpandOverNames(std::string_view body, std::span<const std::string> arguments) {
  std::vector<std::string> members;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    members.push_back(fmt::format("a{} := {}", i, arguments[i]));
    names.push_back(fmt::format("struct_extract_at(arguments, {})", i + 1));
  }
  return fmt::format("list_transform([struct_pack({})], lambda arguments: {})[1]",
                     fmt::join(members, ", "), Expand(body, names));
}

std::string TypeList(std::span<const Value> values) {
  std::vector<std::string> types;
  for (const Value& value : values) types.push_back(DescribeType(value.type));
  return fmt::to_string(fmt::join(types, ", "));
}

void CheckModifiers(const Match& match, const Modifiers& modifiers) {
  const Overload& overload = *match.overload;
  if (!modifiers.order.empty() && !absl::StrContains(overload.body, "$ORDER")) {
    throw InvalidQuery(overload.name + " does not take ORDER BY");
  }
  if (!modifiers.distinct) return;
  if (!overload.is_aggregate || match.parameters.empty()) {
    throw InvalidQuery(overload.name + " does not take DISTINCT");
  }
  if (!IsOrdered(match.parameters.front())) {
    throw InvalidQuery("Not supported: DISTINCT on " + DescribeType(match.parameters.front()));
  }
}

}  // namespace

Value Calls::Call(const std::string& name, std::vector<Value> arguments,
                  const Modifiers& modifiers) {
  const std::span<const Overload> overloads = FindOverloads(name);
  if (overloads.empty()) throw InvalidQuery("Not supported: function " + name);
  const std::optional<Match> match = BestMatch(overloads, arguments);
  if (!match || match->overload->body.empty()) {
    throw InvalidQuery(fmt::format("No supported signature for {} {} for argument types: {}",
                                   absl::ascii_isalpha(name.front()) ? "function" : "operator",
                                   name, TypeList(arguments)));
  }
  CheckModifiers(*match, modifiers);

  std::vector<std::string> texts;
  int depth = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = Cast(std::move(arguments[i]), match->parameters[i]);
    texts.push_back(arguments[i].sql);
    depth = std::max(depth, arguments[i].copying_depth);
  }
  const Overload& overload = *match->overload;
  const bool copies = CopiesArguments(overload.body);
  const std::string sql = copies && depth >= kMaxCopyingDepth && !overload.is_aggregate
                              ? ExpandOverNames(overload.body, texts)
                              : Expand(overload.body, texts, modifiers);
  Value result = Computed(sql, ResultType(*match), std::move(arguments));
  result.copying_depth += copies ? 1 : 0;
  if (overload.is_aggregate) result.kind = Value::Kind::kAggregate;
  return result;
}

Value Calls::Cast(Value value, const Field& type, std::string_view function) {
  if (value.type == type) return value;
  if (value.is_null_literal()) return Computed("NULL", type);
  if (value.literal && value.Is(Type::kFloat64) && type.type == Type::kNumeric) {
    Numeric exact;  // from the digits, which a double would round
    if (ParseText(value.literal->text, exact) == nullptr) {
      return Computed(QuoteText(ToString(exact)), type);
    }
  }
  const std::string name = fmt::format("{} {}", function, DescribeType(type));
  const std::span<const Overload> casts = FindOverloads(name);
  if (std::ranges::count(casts, DescribeType(value.type), &Overload::parameters) == 0) {
    throw InvalidQuery(fmt::format("Invalid or unsupported cast from {} to {}",
                                   DescribeType(value.type), DescribeType(type)));
  }
  const bool must_fold = value.literal && value.Is(Type::kString) && function == "CAST";
  Value result = Call(name, {std::move(value)});
  return must_fold ? Fold(result) : result;
}

void Calls::Unify(std::span<Value* const> values, std::string_view context) {
  const std::optional<Field> type = Supertype(values);
  if (!type) {
    std::vector<Value> copies;
    for (const Value* value : values) copies.push_back({.type = value->type});
    throw InvalidQuery(fmt::format("{} has incompatible types: {}", context, TypeList(copies)));
  }
  for (Value* value : values) *value = Cast(std::move(*value), *type);
}

Field Calls::ResultType(const Match& match) {
  const std::string& body = match.overload->body;
  if (const std::string macros = DefineHelpers(body, helpers_); !macros.empty()) {
    database_.Execute(macros);
  }
  // The answer is empty where the result has the generic type, which DuckDB may only carry.
  Field generic = match.generic.value_or(Field{});
  std::vector<std::string> names;
  std::string columns = "NULL";
  for (const Field& parameter : match.parameters) {
    names.push_back(ColumnName(names.size()));
    columns += fmt::format(", CAST(NULL AS {}) AS {}", EngineType(parameter), names.back());
    // Only the first argument of an aggregate varies by row.
    if (match.overload->is_aggregate && names.size() > 1) {
      names.back() = Computed("NULL", parameter).sql;
    }
  }
  const std::string question = fmt::format(
      "SELECT CASE WHEN {} AND bound = typeof(CAST(NULL AS {})) THEN '' ELSE bound END"
      " FROM (SELECT typeof({}) AS bound FROM (SELECT {}))",
      match.generic.has_value(), EngineType(generic), Expand(body, names), columns);
  const auto [answer, is_new] = bound_types_.try_emplace(question);
  if (is_new) answer->second = database_.TextOf(question);
  if (answer->second.empty()) return generic;
  const std::optional<Type> type = FromEngineType(answer->second);
  if (!type) throw std::logic_error(match.overload->name + " gives " + answer->second);
  return TypeOf(*type);
}

// A bad literal fails a dry run too, and a good one lets DuckDB skip row groups.
Value Calls::Fold(const Value& constant) {
  const std::string text = database_.TextOf(fmt::format("SELECT {}::VARCHAR", constant.sql));
  return Computed(QuoteText(text), constant.type);
}

}  // namespace joist::sql
