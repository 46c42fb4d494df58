#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/library/rows/aggregate.h"
#include "yaml/columns.h"
#include "yaml/steps/formula_steps.h"
#include "yaml/steps/query.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

/// One of `out: sum`, `out: {value: in, fn: sum}` and `out: {value: in, fn: {type: sum}}`.
struct Combination {
  Spec name;
  Spec function;
  std::optional<Spec> value;
};

std::vector<Combination> ReadCombinations(const Spec& config) {
  std::vector<Combination> all;
  for (const auto& [name, how] : config.Require("combine").Entries()) {
    Combination& one = all.emplace_back(name, how);
    if (how.kind() != Spec::Kind::kMap) continue;
    how.AllowKeys({"value", "fn"});
    if (const Spec* value = how.Find("value")) one.value = *value;
    const Spec& function = how.Require("fn");
    one.function = function.kind() == Spec::Kind::kMap ? function.Require("type") : function;
    if (function.kind() == Spec::Kind::kMap) function.AllowKeys({"type"});
  }
  return all;
}

Rows CombineInSql(const Application& use) {
  const auto quote = [](const std::string& name) {
    const std::string escaped = fmt::format("{:?}", name);
    return "`" + absl::StrReplaceAll(escaped.substr(1, escaped.size() - 2), {{"`", "\\`"}}) + "`";
  };
  std::vector<std::string> keys = use.config.Require("group_by").Texts();
  std::ranges::transform(keys, keys.begin(), quote);
  std::vector<std::string> columns = keys;
  for (const auto& [name, function, value] : ReadCombinations(use.config)) {
    const std::string argument = value ? "(" + value->Text() + "\n)" : "";
    columns.push_back(fmt::format("({}{}\n) AS {}", function.Text(), argument, quote(name.Text())));
  }
  const std::string query = fmt::format("SELECT {} FROM PCOLLECTION{}{}", fmt::join(columns, ", "),
                                        keys.empty() ? "" : " GROUP BY ", fmt::join(keys, ", "));
  return QueryRows(use.inputs, {"input"}, query, use.config.Require("combine"));
}

Outputs ExpandCombine(const Application& use) {
  if (LanguageOf(use.config) == "sql") return {CombineInSql(use)};
  AggregateOptions options;
  NamedFormulas values;
  std::map<std::string, Spec> mentions;  // of fields, to point at the one that is at fault
  const auto add_value = [&](const Formula& formula, const Spec& text) {
    std::string name =
        formula.is_copy ? formula.inputs[0] : fmt::format("value {}", values.size() + 1);
    const auto is_same = [&](const auto& it) { return IsAmong({&name, 1}, it.first); };
    if (std::ranges::none_of(values, is_same)) values.emplace_back(name, formula);
    mentions.emplace(name, text);
    return name;
  };
  for (const Spec& key : use.config.Require("group_by").OneOrMore()) {
    options.group_by.push_back(add_value(CopyFormula(key.Text(), key), key));
  }
  for (const auto& [name, function, value] : ReadCombinations(use.config)) {
    const auto fn =
        static_cast<AggregateFn>(RequireAmong(rows::FunctionNames(), function, "function"));
    mentions.emplace(name.Text(), name);
    const Formula formula =
        value ? ParseFormula(*value, use.config) : CopyFormula(name.Text(), name);
    options.aggregations.push_back({name.Text(), fn, add_value(formula, value.value_or(name))});
  }

  const auto is_copy = [](const auto& it) { return it.second.is_copy; };
  const Rows input = std::ranges::all_of(values, is_copy)
                         ? use.input()
                         : ComputeValues(use.input(), values, use.config);
  const AggregateRows aggregate(std::move(options));
  const auto schema = use.pipeline.Derive([=, where = use.config] {
    const SchemaPtr fields = input.schema();
    return where.Blame([&] {
      try {
        return Share(aggregate.OutputSchema(*fields));
      } catch (const FieldError& error) {
        mentions.at(error.field()).Fail(error.what());
      }
    });
  });
  return {aggregate.Expand(input).SetSchema(schema)};
}

}  // namespace

void AddCombine(Registry& registry) {
  registry.Add({
      .name = "Combine",
      .summary = "Makes one row of each group in each window. See [Combine](yaml.md#combine).",
      .keys = {{"group_by", KeyType::kTexts,
                "The fields that a group shares. `[]` makes one group.", true},
               {"combine", KeyType::kMap,
                "For each result, `out: {value: expression, fn: sum}`, or `field: sum`. In SQL, "
                "`out: SUM(field)` takes the place of the second.",
                true},
               LanguageKey()},
      .expand = ExpandCombine,
  });
}

}  // namespace joist::yaml
