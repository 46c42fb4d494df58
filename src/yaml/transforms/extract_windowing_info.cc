#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include "values/arrow_bridge.h"
#include "values/ranges.h"
#include "yaml/columns.h"
#include "yaml/steps/demands.h"
#include "yaml/steps/row_step.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

void AppendInstant(Instant instant, ColumnBuilder& column) {
  const Timestamp value{std::chrono::microseconds(instant.time_since_epoch()).count()};
  InRange(value) ? column.AppendFixed(value) : column.AppendNull();
}

void AppendPane(const Stamp& stamp, ColumnBuilder& column) {
  constexpr std::string_view kTimings[] = {"EARLY", "ON_TIME", "LATE", "UNKNOWN"};
  column.child(0).AppendBool(stamp.pane.is_first);
  column.child(1).AppendBool(stamp.pane.is_last);
  column.child(2).AppendText(kTimings[static_cast<int>(stamp.pane.timing)]);
  column.child(3).AppendFixed(stamp.pane.index);
  column.child(4).AppendFixed(stamp.pane.on_time_index);
  column.CloseStruct();
}

struct StampPart {
  Field field;
  void (*append)(const Stamp&, ColumnBuilder&);
};

StampPart FindStampPart(const std::string& name, const Spec& part) {
  const std::vector<StampPart> parts = {
      {{"timestamp", Type::kTimestamp},
       [](const Stamp& it, ColumnBuilder& out) { AppendInstant(it.timestamp, out); }},
      {{"window_start", Type::kTimestamp},
       [](const Stamp& it, ColumnBuilder& out) { AppendInstant(it.window.start, out); }},
      {{"window_end", Type::kTimestamp},
       [](const Stamp& it, ColumnBuilder& out) { AppendInstant(it.window.end, out); }},
      {{"window_type"},
       [](const Stamp& it, ColumnBuilder& out) {
         out.AppendText(it.window.is_global() ? "GlobalWindow" : "IntervalWindow");
       }},
      {{"pane_info", Type::kStruct, Mode::kNullable,
        Schema::Parse(
            "is_first:BOOL,is_last:BOOL,timing:STRING,index:INT64,nonspeculative_index:INT64")
            .fields},
       AppendPane},
  };
  std::vector<std::string> known(parts.size());
  std::ranges::transform(parts, known.begin(), [](const StampPart& it) { return it.field.name; });
  StampPart found = parts[RequireAmong(known, part, "windowing information")];
  found.field.name = name;
  return found;
}

Outputs ExpandExtractWindowingInfo(const Application& use) {
  const Spec* given = use.config.Find("fields");
  const Spec fields =
      given != nullptr ? *given : Spec::Parse("[timestamp, window_start, window_end]", "");
  std::vector<StampPart> parts;
  if (fields.kind() == Spec::Kind::kMap) {
    for (const auto& [name, part] : fields.Entries())
      parts.push_back(FindStampPart(name.Text(), part));
  } else {
    for (const Spec& part : fields.OneOrMore()) parts.push_back(FindStampPart(part.Text(), part));
  }
  const auto schema = [parts, where = use.config](const SchemaPtr& input) {
    Schema output = *input;
    for (const StampPart& part : parts) output.fields.push_back(part.field);
    where.Blame([&] { output.Validate(); });
    return Share(std::move(output));
  };
  const auto make = [parts](const SchemaPtr& /*input*/, const SchemaPtr& output) {
    return [parts, output, arrow_schema = ToArrow(*output)](const RowBatch& rows,
                                                            RowContext& context) {
      arrow::ArrayDataVector data = rows.arrow()->column_data();
      for (const StampPart& part : parts) {
        ColumnBuilder column(part.field);
        for (std::int64_t row = 0; row < rows.size(); ++row)
          part.append(context.StampOf(row), column);
        data.push_back(column.Finish(arrow_schema->field(static_cast<int>(data.size()))->type()));
      }
      context.EmitSound({output,
                         arrow::RecordBatch::Make(arrow_schema, rows.size(), std::move(data)),
                         rows.origin()});
    };
  };
  const auto demand = [](const RowDemand& downstream) {
    RowDemand all = DemandAllAsWanted(downstream);
    all.ignores_timestamps = false;
    return all;
  };
  return ApplyRowStep(use.input(),
                      {.schema = schema, .make = make, .demand = demand, .needs_windows = true});
}

}  // namespace

void AddExtractWindowingInfo(Registry& registry) {
  registry.Add({
      .name = "ExtractWindowingInfo",
      .summary = "Adds fields for a row's timestamp, window or pane. The ends of time are NULL.",
      .keys = {{"fields", KeyType::kAny,
                "A list of `timestamp`, `window_start`, `window_end` (the default is these three), "
                "`window_type` and `pane_info`, or a map of new names to them."}},
      .expand = ExpandExtractWindowingInfo,
  });
}

}  // namespace joist::yaml
