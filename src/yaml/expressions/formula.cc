#include "yaml/expressions/formula.h"

#include <absl/strings/ascii.h>
#include <arrow/record_batch.h>

#include "yaml/columns.h"
#include "yaml/python/syntax.h"

namespace joist::yaml {
namespace {

python::Node ParsePythonText(const Spec& text, bool is_callable) {
  if (const std::string json = text.ToJson(); json == "true" || json == "false") {
    return python::Node::Constant(python::Value::Bool(text.Bool()));
  }
  return text.Blame([&] {
    return is_callable ? python::ParseLambda(text.Text()) : python::ParsePython(text.Text());
  });
}

Formula ParsePythonFormula(const Spec& spec, Purpose purpose) {
  const bool is_map = spec.kind() == Spec::Kind::kMap;
  if (is_map && spec.Find("path") != nullptr) {
    spec.Blame([] { python::RefuseInPython("a function in a file, given by `path`,"); });
  }
  const Spec* callable = is_map ? spec.Find("callable") : nullptr;
  if (is_map) spec.AllowKeys({callable != nullptr ? "callable" : "expression", "output_type"});
  const Spec& text = callable != nullptr ? *callable : is_map ? spec.Require("expression") : spec;
  python::Node tree = ParsePythonText(text, callable != nullptr);
  const auto output_type = is_map ? spec.Optional("output_type", &Spec::AsField) : std::nullopt;
  if (!output_type && purpose == Purpose::kCondition) {
    tree = text.Blame([&] { return python::Node::Apply("bool", {tree}); });
  }
  if (!output_type && tree.form == python::Node::Form::kName) return CopyFormula(tree.text, text);
  return PythonFormula(std::move(tree), text, {output_type});
}

}  // namespace

Key LanguageKey() {
  return {.name = "language",
          .help = "That of the [expressions](yaml.md#expressions). `generic` by default.",
          .choices = {"generic", "python", "sql"}};
}

std::string LanguageOf(const Spec& config) {
  return absl::AsciiStrToLower(config.TextOr("language", "generic"));
}

Formula ParseFormula(const Spec& spec, const Spec& config, Purpose purpose) {
  const std::string language = LanguageOf(config);
  if (language == "python") return ParsePythonFormula(spec, purpose);
  if (spec.kind() == Spec::Kind::kMap) spec.AllowKeys({"expression"});
  const Spec& text = spec.kind() == Spec::Kind::kMap ? spec.Require("expression") : spec;
  return language == "sql" ? SqlFormula(text.Text(), text, purpose) : GenericFormula(text);
}

Evaluator CopyColumn(const Schema& schema, std::size_t index) {
  return {schema.fields[index], [index](const RowBatch& rows, Faults& /*faults*/) {
            return rows.arrow()->column_data()[index];
          }};
}

Formula CopyFormula(const std::string& field, const Spec& where) {
  return {{field}, true, [field, where](const SchemaPtr& schema) {
            return CopyColumn(*schema, RequireField(*schema, field, where));
          }};
}

}  // namespace joist::yaml
