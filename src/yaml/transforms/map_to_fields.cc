#include <fmt/format.h>

#include "yaml/columns.h"
#include "yaml/steps/formula_steps.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

class Mapping {
 public:
  explicit Mapping(const Spec& config) : config_(config) {
    if (const Spec* append = config.Find("append")) appends_ = append->Bool();
    if (const Spec* drop = config.Find("drop")) {
      if (!appends_) drop->Fail("`drop` needs `append: true`");
      for (const Spec& name : drop->OneOrMore()) dropped_.push_back(name.Text());
    }
    for (const auto& [name, text] : config.Require("fields").Entries()) {
      names_.push_back(name.Text());
      formulas_.push_back(ParseFormula(text, config));
    }
  }

  /// One for each field of the output.
  std::vector<Evaluator> Bind(const SchemaPtr& input) const {
    std::vector<Evaluator> columns;
    for (const std::string& name : dropped_) RequireField(*input, name, config_.Require("drop"));
    for (const Field& field : input->fields) {
      if (!appends_ || IsAmong(dropped_, field.name)) continue;
      if (IsAmong(names_, field.name)) {
        config_.Require("fields").Fail(
            fmt::format("the input has a field {:?} already; `drop` it to replace it", field.name));
      }
      columns.push_back(CopyFormula(field.name, config_.Absent()).bind(input));
    }
    for (std::size_t i = 0; i < names_.size(); ++i) {
      columns.emplace_back(formulas_[i].bind(input)).field.name = names_[i];
    }
    return columns;
  }

  RowDemand Upstream(const RowDemand& downstream) const {
    RowDemand demand = AsHints(downstream);
    if (demand.schema) demand.schema = HintsForSources(*demand.schema);
    std::vector<std::string> computed = std::exchange(demand.computed, {});
    if (!appends_ && std::exchange(demand.computes_with_all, false)) computed = names_;
    if (!appends_) demand.only.emplace();
    if (demand.only) {
      std::erase_if(*demand.only, [&](const std::string& name) { return IsAmong(names_, name); });
      demand.only->insert(demand.only->end(), dropped_.begin(), dropped_.end());
    }
    for (const Formula& formula : formulas_) {
      if (formula.is_copy && demand.only) demand.only->push_back(formula.inputs.front());
    }
    for (const Formula& formula : formulas_) {
      if (!formula.is_copy) DemandToCompute(demand, formula.inputs);
    }
    for (const std::string& output : computed) {
      if (const auto source = SourceOf(output)) DemandToCompute(demand, {&*source, 1});
    }
    return demand;
  }

 private:
  /// The input field that an output field is a copy of.
  std::optional<std::string> SourceOf(const std::string& output) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!IsAmong({&names_[i], 1}, output)) continue;
      return formulas_[i].is_copy ? std::optional(formulas_[i].inputs.front()) : std::nullopt;
    }
    return appends_ && !IsAmong(dropped_, output) ? std::optional(output) : std::nullopt;
  }

  /// A field that is wanted as two types is read as text, from which each converts exactly.
  SchemaPtr HintsForSources(const Schema& wanted) const {
    Schema hints;
    for (Field field : wanted.fields) {
      const std::optional<std::string> source = SourceOf(field.name);
      if (!source) continue;
      field.name = *source;
      const std::optional<std::size_t> earlier = FindField(hints.fields, *source);
      if (!earlier) {
        hints.fields.push_back(std::move(field));
      } else if (field.fields.empty() && field.type != hints.fields[*earlier].type) {
        hints.fields[*earlier] = {.name = *source, .type = Type::kString, .mode = field.mode};
      }
    }
    return hints.fields.empty() ? nullptr : Share(std::move(hints));
  }

  Spec config_;
  bool appends_ = false;
  std::vector<std::string> dropped_;
  std::vector<std::string> names_;
  std::vector<Formula> formulas_;
};

Outputs ExpandMapToFields(const Application& use) {
  const auto mapping = std::make_shared<const Mapping>(use.config);
  RowStep step = Projection(std::bind_front(&Mapping::Bind, mapping), use.config.Require("fields"));
  step.demand = std::bind_front(&Mapping::Upstream, mapping);
  step.handles_errors = use.handles_errors();
  return ApplyRowStep(use.input(), step);
}

}  // namespace

void AddMapToFields(Registry& registry) {
  registry.Add({
      .name = "MapToFields",
      .summary = "Computes the fields of each row.",
      .keys = {{"fields", KeyType::kMap, "An expression for each field.", true},
               {"append", KeyType::kBool, "Whether to keep the input's fields too."},
               {"drop", KeyType::kTexts, "With `append`, fields of the input to leave out."},
               LanguageKey(),
               ErrorHandlingKey()},
      .expand = ExpandMapToFields,
  });
}

}  // namespace joist::yaml
