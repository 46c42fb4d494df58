#include "sql/check/signature.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

namespace joist::sql {
namespace {

constexpr int kLiteralCost = 1;
constexpr int kWideningCost = 1 << 10;

std::optional<int> CoercionCost(const Value& value, const Field& to) {
  if (value.type == to || value.is_null_literal()) return 0;
  if (to.mode == Mode::kRepeated) return std::nullopt;
  const bool widens =
      (value.Is(Type::kInt64) && (to.type == Type::kNumeric || to.type == Type::kFloat64)) ||
      (value.Is(Type::kNumeric) && to.type == Type::kFloat64) ||
      (value.Is(Type::kDate) && to.type == Type::kDateTime);
  if (!value.literal) return widens ? std::optional(kWideningCost) : std::nullopt;
  const bool is_time = to.type == Type::kDate || to.type == Type::kTime ||
                       to.type == Type::kDateTime || to.type == Type::kTimestamp;
  const bool converts = widens || (value.Is(Type::kString) && is_time) ||
                        (value.Is(Type::kFloat64) && to.type == Type::kNumeric);
  return converts ? std::optional(kLiteralCost) : std::nullopt;
}

// A type's name for each argument, or nothing if their number is wrong.
std::optional<std::vector<std::string_view>> ParametersFor(const Overload& overload,
                                                           std::size_t count) {
  std::vector<std::string_view> names = absl::StrSplit(overload.parameters, ' ', absl::SkipEmpty());
  if (!names.empty() && absl::ConsumeSuffix(&names.back(), "...") && count > names.size()) {
    names.resize(count, std::string_view(names.back()));
  }
  if (names.size() != count) return std::nullopt;
  return names;
}

std::optional<Match> TryOverload(const Overload& overload, std::span<const Value> arguments) {
  const auto names = ParametersFor(overload, arguments.size());
  if (!names) return std::nullopt;
  Match match{&overload};
  std::vector<const Value*> generic;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if ((*names)[i] == "ANY" || (*names)[i] == "COMPARABLE") generic.push_back(&arguments[i]);
  }
  if (!generic.empty()) {
    match.generic = Supertype(generic);
    if (!match.generic) return std::nullopt;
  }

  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view name = (*names)[i];
    if (name == "ARRAY") {
      if (arguments[i].type.mode != Mode::kRepeated) return std::nullopt;
      match.generic = match.parameters.emplace_back(arguments[i].type);
      match.generic->mode = Mode::kNullable;
      continue;
    }
    const std::optional<Type> named = TypeFromName(name);
    const Field& type = match.parameters.emplace_back(named ? TypeOf(*named) : *match.generic);
    if (name == "COMPARABLE" && (!IsOrdered(type) || type.type == Type::kFloat64)) {
      return std::nullopt;
    }
    const std::optional<int> cost = CoercionCost(arguments[i], type);
    if (!cost) return std::nullopt;
    match.cost += *cost;
  }
  return match;
}

}  // namespace

std::optional<Field> Supertype(std::span<const Value* const> values) {
  std::vector<Field> candidates;
  for (const Value* value : values) {
    if (!value->is_null_literal() && std::ranges::count(candidates, value->type) == 0) {
      candidates.push_back(value->type);
    }
  }
  if (candidates.empty()) return TypeOf(Type::kInt64);

  std::optional<Field> best;
  std::int64_t least = 0;
  for (const Field& candidate : candidates) {
    std::int64_t total = 0;
    const bool takes_all = std::ranges::all_of(values, [&](const Value* value) {
      const std::optional<int> cost = CoercionCost(*value, candidate);
      total += cost.value_or(0);
      return cost.has_value();
    });
    if (takes_all && (!best || total < least)) {
      best = candidate;
      least = total;
    }
  }
  return best;
}

std::optional<Match> BestMatch(std::span<const Overload> overloads,
                               std::span<const Value> arguments) {
  std::optional<Match> best;
  for (const Overload& overload : overloads) {
    std::optional<Match> match = TryOverload(overload, arguments);
    if (match && (!best || match->cost < best->cost)) best = std::move(match);
  }
  return best;
}

}  // namespace joist::sql
