#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "joist/yaml/transform.h"
#include "yaml/expressions/faults.h"

namespace joist::yaml {
namespace python {
struct Node;
}

/// A formula bound to a schema, for one thread.
struct Evaluator {
  Field field;
  /// A row that has a fault gets some value of the type.
  std::function<std::shared_ptr<arrow::ArrayData>(const RowBatch&, Faults&)> evaluate;
};

/// An expression in any language. Its syntax is checked as far as is possible without a schema.
struct Formula {
  /// Every field that it may read.
  std::vector<std::string> inputs;
  /// Whether it is just its one input.
  bool is_copy = false;
  /// Throws SpecError.
  std::function<Evaluator(const SchemaPtr&)> bind;
};

Key LanguageKey();
/// `generic`, `python` or `sql`.
std::string LanguageOf(const Spec& config);

enum class Purpose {
  kValue,
  kCondition,  ///< in Python, any value stands for its truth; SQL runs as in a WHERE
};

/// Reads `text`, `{expression: text}` or `{callable: lambda}`, in the `language` of `config`.
Formula ParseFormula(const Spec& spec, const Spec& config, Purpose purpose = Purpose::kValue);

Evaluator CopyColumn(const Schema& schema, std::size_t index);
Formula CopyFormula(const std::string& field, const Spec& where);
Formula GenericFormula(const Spec& text);
Formula SqlFormula(const std::string& text, const Spec& where, Purpose purpose = Purpose::kValue);

struct PythonOptions {
  /// The type that every result must have.
  std::optional<Field> output_type;
  bool takes_none = false;  ///< as of that type
  /// Whether an exception that nothing handles gives NULL, in place of failing the run.
  bool forgives = false;
};

Formula PythonFormula(python::Node tree, const Spec& where, const PythonOptions& options = {});

}  // namespace joist::yaml
