#include <fmt/format.h>

#include "yaml/steps/demands.h"
#include "yaml/steps/elements.h"
#include "yaml/steps/row_step.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

std::size_t FindOriginal(const Schema& errors, const Spec& where) {
  for (const char* name : {"failed_row", "element", "record"}) {
    if (const std::optional<std::size_t> index = FindField(errors.fields, name)) return *index;
  }
  where.Fail("the input is not an error output: it has no field failed_row, element or record");
}

SchemaPtr OriginalSchema(const Spec& config, const SchemaPtr& errors) {
  const Field& original = errors->fields[FindOriginal(*errors, config)];
  const Spec* given = config.Find("schema");
  if (DescribeType(original) == "JSON") {
    if (given != nullptr) return Share(given->AsSchema());
    config.Fail(fmt::format("{} is JSON, as its rows may fit no table; give their `schema`",
                            original.name));
  }
  if (original.type != Type::kStruct || original.mode == Mode::kRepeated) {
    config.Fail(fmt::format("{} is {}, not a row", original.name, DescribeType(original)));
  }
  if (given != nullptr) given->Fail(fmt::format("{} has a schema of its own", original.name));
  return Share({original.fields});
}

void EmitOriginals(const Spec& where, const SchemaPtr& output, const RowBatch& errors,
                   RowContext& context) {
  const ColumnView& original = errors.column(FindOriginal(*errors.schema(), where));
  RowBatchBuilder rows(output);
  const auto append = [&](std::span<const ColumnView> columns, std::int64_t row) {
    for (std::size_t i = 0; i < columns.size(); ++i) rows.column(i).AppendFrom(columns[i], row);
  };
  for (std::int64_t row = 0; row < errors.size(); ++row) {
    if (original.IsNull(row)) context.faults.Add(row, "the failed row is NULL", where);
    if (original.field().type == Type::kStruct) {
      append(original.children(), row);
    } else {
      ReadJsonLines(std::string(original.Text(row)), where.position(), output,
                    [&](const RowBatch& one) {
                      if (one.size() == 0)
                        context.faults.Add(row, Describe(one.rejected().at(0)), where);
                      append(one.columns(), 0);
                    });
    }
    rows.KeepRows();
  }
  context.EmitSound(rows.Finish());
}

Outputs ExpandStripErrorMetadata(const Application& use) {
  const auto make = [config = use.config](const SchemaPtr& /*input*/, const SchemaPtr& output) {
    return std::bind_front(EmitOriginals, config, output);
  };
  return ApplyRowStep(use.input(), {std::bind_front(OriginalSchema, use.config), make, DemandAll});
}

}  // namespace

void AddStripErrorMetadata(Registry& registry) {
  registry.Add({
      .name = "StripErrorMetadata",
      .summary = "Gives the rows of an error output as they were before they failed.",
      .keys = {{"schema", KeyType::kSchema,
                "Required for the errors of a read or a write, whose rows are JSON. One that does "
                "not fit fails the run."}},
      .expand = ExpandStripErrorMetadata,
  });
}

}  // namespace joist::yaml
