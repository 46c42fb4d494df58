#include "yaml/expressions/formula.h"

#include <arrow/record_batch.h>

#include "yaml/columns.h"

namespace joist::yaml {

Formula ParseFormula(const Spec& spec, const Spec& config) {
  const std::string language = config.TextOr("language", "generic");
  if (language != "generic" && language != "sql") {
    config.Require("language").FailAsUnknown("language", {{"generic", "sql"}});
  }
  if (spec.kind() == Spec::Kind::kMap) spec.AllowKeys({"expression"});
  const Spec& text = spec.kind() == Spec::Kind::kMap ? spec.Require("expression") : spec;
  return language == "sql" ? SqlFormula(text.Text(), text) : GenericFormula(text);
}

Formula CopyFormula(const std::string& field, const Spec& where) {
  return {{field}, true, [field, where](const SchemaPtr& schema) {
            const std::size_t index = RequireField(*schema, field, where);
            return Evaluator{schema->fields[index], [index](const RowBatch& rows) {
                               return rows.arrow()->column_data()[index];
                             }};
          }};
}

}  // namespace joist::yaml
