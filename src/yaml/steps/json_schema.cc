#include "yaml/steps/json_schema.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "joist/values/scalars.h"
#include "yaml/python/unicode.h"

namespace joist::yaml {
namespace {

using python::Kind;
using python::Value;
using Verdict = std::optional<std::string>;
using Test = std::function<bool(const Value&)>;

/// The value of a node, with the memory that it lies in.
std::shared_ptr<const Value> ValueOf(const Spec& spec) {
  const auto held = std::make_shared<std::pair<python::Arena, Value>>();
  held->second = FromJson(spec.ToJson(), held->first);
  if (held->second.is_error()) spec.Fail(held->second.text());
  return {held, &held->second};
}

bool HasType(const Value& value, std::string_view type) {
  const bool is_float = value.kind == Kind::kFloat;
  if (type == "integer")
    return value.kind == Kind::kInt || (is_float && std::fmod(value.real, 1) == 0);
  if (type == "number") return value.kind == Kind::kInt || is_float;
  if (type == "object") return value.is_mapping();
  static const std::map<std::string_view, Kind> kKinds = {{"null", Kind::kNone},
                                                          {"boolean", Kind::kBool},
                                                          {"string", Kind::kStr},
                                                          {"bytes", Kind::kStr},
                                                          {"array", Kind::kList}};
  return value.kind == kKinds.at(type);
}

/// Python's equality, but that true is not 1, at any depth.
bool IsSameJson(const Value& a, const Value& b) {
  if (a.kind != b.kind) return a.kind != Kind::kBool && b.kind != Kind::kBool && Equal(a, b);
  if (a.kind == Kind::kList) return std::ranges::equal(a.items(), b.items(), IsSameJson);
  if (a.kind != Kind::kDict) return Equal(a, b);
  for (std::size_t i = 0; i < a.size; i += 2) {
    const Value* other = Lookup(b, a.first[i]);
    if (other == nullptr || !IsSameJson(a.first[i + 1], *other)) return false;
  }
  return a.size == b.size;
}

Test TypeTest(const Spec& given) {
  const std::vector<std::string> known = {"null",   "boolean", "integer", "number",
                                          "string", "bytes",   "array",   "object"};
  std::vector<std::string> types;
  for (const Spec& name : given.OneOrMore()) {
    types.push_back(name.kind() == Spec::Kind::kNull ? "null" : name.Text());
    if (std::ranges::count(known, types.back()) == 0) name.FailAsUnknown("type", known);
  }
  return
      [types](const Value& it) { return std::ranges::any_of(types, std::bind_front(HasType, it)); };
}

template <class Holds>
Test NumberTest(const Spec& given) {
  if (!ValueOf(given)->is_number()) given.Fail("expected a number");
  return [bound = ValueOf(given)->Exactly()](const Value& it) {
    return !HasType(it, "number") || Holds()(it.Exactly(), bound);
  };
}

/// A finite number as JSON spells it: `digits` times ten to the `exponent`, with no sign.
struct SpelledNumber {
  explicit SpelledNumber(const Value& number) {
    const std::string text =
        number.kind == Kind::kInt ? fmt::to_string(number.integer) : fmt::to_string(number.real);
    const std::size_t end = std::min(text.find('e'), text.size());
    if (end < text.size()) exponent = std::stoi(text.substr(end + 1));
    if (const std::size_t point = text.find('.'); point < end) exponent -= end - point - 1;
    for (const char digit : text.substr(0, end)) {
      if (absl::ascii_isdigit(digit)) digits = digits * 10 + (digit - '0');
    }
    for (; digits != 0 && digits % 10 == 0; digits /= 10) ++exponent;
  }

  Int128 digits = 0;  ///< the last is not 0
  std::int64_t exponent = 0;
};

// By the digits, since the quotient of floats would deny that 19.99 is a multiple of 0.01.
Test MultipleTest(const Spec& given) {
  const auto number = ValueOf(given);
  if (!HasType(*number, "number") || number->AsFloat() <= 0)
    given.Fail("expected a number above 0");
  return [unit = SpelledNumber(*number)](const Value& it) {
    if (!HasType(it, "number") || it.AsFloat() == 0) return true;
    if (!std::isfinite(it.AsFloat())) return false;
    auto [rest, exponent] = SpelledNumber(it);
    for (; exponent > unit.exponent; --exponent) rest = rest * 10 % unit.digits;
    return exponent == unit.exponent && rest % unit.digits == 0;
  };
}

template <Kind kKind, class Holds>
Test SizeTest(const Spec& given) {
  return [bound = given.Int()](const Value& it) {
    if (it.kind != kKind) return true;
    const std::int64_t size = kKind == Kind::kStr ? python::CountPoints(it.text()) : it.size;
    return Holds()(size, bound);
  };
}

Test PatternTest(const Spec& given) {
  const auto pattern = std::make_shared<const RE2>(given.Text(), RE2::Quiet);
  if (!pattern->ok()) given.Fail("RE2 does not take this pattern: " + pattern->error());
  return [pattern](const Value& it) {
    return it.kind != Kind::kStr || RE2::PartialMatch(it.text(), *pattern);
  };
}

Test ConstTest(const Spec& given) {
  return [wanted = ValueOf(given)](const Value& it) { return IsSameJson(it, *wanted); };
}

Test EnumTest(const Spec& given) {
  given.List();
  return [all = ValueOf(given)](const Value& it) {
    return std::ranges::any_of(all->items(), std::bind_front(IsSameJson, it));
  };
}

/// Whether from `kLeast` to `kMost` of the schemas take the value.
template <std::int64_t kLeast, std::int64_t kMost>
Test CountTest(const Spec& given) {
  std::vector<JsonCheck> checks;
  for (const Spec& schema : given.OneOrMore()) checks.push_back(CompileJsonSchema(schema));
  return [checks](const Value& it) {
    const auto count =
        std::ranges::count_if(checks, [&](const JsonCheck& check) { return !check(it); });
    return kLeast <= count && count <= kMost;
  };
}

JsonCheck AllOf(std::vector<JsonCheck> checks) {
  return [checks = std::move(checks)](const Value& value) -> Verdict {
    for (const JsonCheck& check : checks) {
      if (Verdict problem = check(value)) return problem;
    }
    return std::nullopt;
  };
}

JsonCheck ItemsCheck(const Spec& given) {
  return [check = CompileJsonSchema(given)](const Value& value) -> Verdict {
    for (std::size_t i = 0; value.kind == Kind::kList && i < value.size; ++i) {
      if (const Verdict problem = check(value.first[i]))
        return fmt::format("item {}: {}", i, *problem);
    }
    return std::nullopt;
  };
}

JsonCheck RequiredCheck(const Spec& given) {
  return [names = given.Texts()](const Value& value) -> Verdict {
    for (const std::string& name : names) {
      if (value.is_mapping() && Lookup(value, Value::Str(name)) == nullptr) {
        return fmt::format("field {} is required", name);
      }
    }
    return std::nullopt;
  };
}

JsonCheck PropertiesCheck(const Spec& schema) {
  std::map<std::string, JsonCheck, std::less<>> checks;
  if (const Spec* properties = schema.Find("properties")) {
    for (const auto& [name, inner] : properties->Entries())
      checks[name.Text()] = CompileJsonSchema(inner);
  }
  const auto others = schema.Optional("additionalProperties", CompileJsonSchema);
  return [checks = std::move(checks), others](const Value& value) -> Verdict {
    for (std::size_t i = 0; value.is_mapping() && i < value.size; i += 2) {
      const std::string_view name = value.first[i].text();
      const auto found = checks.find(name);
      if (found == checks.end() && !others) continue;
      if (const Verdict problem =
              (found != checks.end() ? found->second : *others)(value.first[i + 1])) {
        return fmt::format("field {}: {}", name, *problem);
      }
    }
    return std::nullopt;
  };
}

JsonCheck CheckOf(Test test, std::string rule) {
  return [test = std::move(test), rule = std::move(rule)](const Value& value) -> Verdict {
    if (test(value)) return std::nullopt;
    constexpr std::size_t kShown = 60;
    std::string shown;
    AppendRepr(value, shown);
    return fmt::format("{} does not meet `{}`",
                       python::Encode(python::Decode(shown).substr(0, kShown)), rule);
  };
}

}  // namespace

JsonCheck CompileJsonSchema(const Spec& schema) {
  static const std::map<std::string, Test (*)(const Spec&)> kTests = {
      {"type", TypeTest},
      {"const", ConstTest},
      {"enum", EnumTest},
      {"minimum", NumberTest<std::greater_equal<>>},
      {"maximum", NumberTest<std::less_equal<>>},
      {"exclusiveMinimum", NumberTest<std::greater<>>},
      {"exclusiveMaximum", NumberTest<std::less<>>},
      {"multipleOf", MultipleTest},
      {"minLength", SizeTest<Kind::kStr, std::greater_equal<>>},
      {"maxLength", SizeTest<Kind::kStr, std::less_equal<>>},
      {"pattern", PatternTest},
      {"minItems", SizeTest<Kind::kList, std::greater_equal<>>},
      {"maxItems", SizeTest<Kind::kList, std::less_equal<>>},
      {"anyOf", CountTest<1, Spec::kMaxNodes>},
      {"oneOf", CountTest<1, 1>},
      {"not", CountTest<0, 0>},
  };
  if (schema.kind() == Spec::Kind::kScalar) {
    return CheckOf([takes = schema.Bool()](const Value&) { return takes; }, "false");
  }
  // The last six only annotate, as in Beam.
  std::vector<std::string> known = {
      "properties", "additionalProperties", "required", "items",    "allOf", "$schema",
      "title",      "description",          "default",  "examples", "format"};
  std::vector<JsonCheck> checks;
  for (const auto& [keyword, make] : kTests) {
    known.push_back(keyword);
    if (const Spec* given = schema.Find(keyword)) {
      checks.push_back(CheckOf(make(*given), keyword + ": " + given->ToJson()));
    }
  }
  schema.AllowKeys(known);
  if (const Spec* required = schema.Find("required")) checks.push_back(RequiredCheck(*required));
  if (const Spec* items = schema.Find("items")) checks.push_back(ItemsCheck(*items));
  if (const Spec* all = schema.Find("allOf")) {
    for (const Spec& one : all->List()) checks.push_back(CompileJsonSchema(one));
  }
  checks.push_back(PropertiesCheck(schema));
  return AllOf(std::move(checks));
}

}  // namespace joist::yaml
