#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "values/row_json.h"
#include "yaml/steps/demands.h"
#include "yaml/steps/row_step.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

void LogRows(const std::string& prefix, const RowBatch& rows, RowContext& context) {
  std::string lines;
  for (std::int64_t row = 0; row < rows.size(); ++row)
    lines += prefix + RowToJson(rows, row) + "\n";
  fmt::print(stderr, "{}", lines);
  context.EmitSound(rows);
}

Outputs ExpandLogForTesting(const Application& use) {
  const std::string prefix = absl::AsciiStrToUpper(use.config.TextOr("level", "INFO")) + ": " +
                             use.config.TextOr("prefix");
  const auto make = [prefix](const SchemaPtr&, const SchemaPtr&) {
    return std::bind_front(LogRows, prefix);
  };
  return ApplyRowStep(use.input(), {std::identity(), make, DemandAllAsWanted});
}

}  // namespace

void AddLogForTesting(Registry& registry) {
  registry.Add({
      .name = "LogForTesting",
      .summary = "Prints each row to standard error as JSON, and passes it on.",
      .keys = {{.name = "level",
                .help = "Starts each line. `INFO` by default.",
                .choices = {"ERROR", "INFO", "DEBUG"}},
               {"prefix", KeyType::kText, "Goes before the row."}},
      .expand = ExpandLogForTesting,
      .takes_any_schema = true,
  });
}

}  // namespace joist::yaml
