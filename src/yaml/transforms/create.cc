// The elements become JSON lines, so that they get their types as a file's rows do.
#include <absl/strings/ascii.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>

#include "formats/json/json_format.h"
#include "formats/text/read_stream.h"
#include "joist/model/basics.h"
#include "values/row_json.h"
#include "values/scalar_text.h"
#include "yaml/transform.h"

namespace joist::yaml {
namespace {

// A number keeps its spelling. One that JSON would not take, such as 007, stays text.
void AppendScalar(const Spec& scalar, std::string& json) {
  const std::string& text = scalar.Text();
  const std::string lower = absl::AsciiStrToLower(text);
  const bool is_bool = lower == "true" || lower == "false";
  const bool is_number = !text.empty() && IsDigit(text.back()) && CheckJson(text) == nullptr;
  if (scalar.is_plain() && (is_bool || is_number)) {
    json += is_bool ? lower : text;
  } else {
    AppendJsonString(text, json);
  }
}

void AppendJson(const Spec& spec, std::string& json) {
  const auto separate = [&](char opening) { json += json.back() == opening ? "" : ","; };
  switch (spec.kind()) {
    case Spec::Kind::kNull:
      json += "null";
      return;
    case Spec::Kind::kScalar:
      return AppendScalar(spec, json);
    case Spec::Kind::kList:
      json += '[';
      for (const Spec& item : spec.List()) {
        separate('[');
        AppendJson(item, json);
      }
      json += ']';
      return;
    case Spec::Kind::kMap:
      json += '{';
      for (const auto& [key, value] : spec.Entries()) {
        separate('{');
        AppendJsonString(key.Text(), json);
        json += ':';
        AppendJson(value, json);
      }
      json += '}';
      return;
  }
}

formats::TextInput AsJsonLines(const Spec& elements) {
  std::string lines;
  for (const Spec& element : elements.List()) {
    const bool is_row = element.kind() == Spec::Kind::kMap;
    lines += is_row ? "" : R"({"element":)";
    AppendJson(element, lines);
    lines += is_row ? "\n" : "}\n";
  }
  const std::shared_ptr<arrow::Buffer> buffer = arrow::Buffer::FromString(std::move(lines));
  return {elements.position() + ": element",
          [buffer] { return std::make_shared<arrow::io::BufferReader>(buffer); }};
}

struct EmitElements {
  formats::TextInput elements;
  Planned<RowDemand> target;
  Counter rows_read{"rows_read"};

  void Process(Unit /*impulse*/, Output<Row>& out) const {
    formats::ReadStream(formats::JsonFormat(), elements, target->schema, OtherColumns::kRefuse,
                        [&](const RowBatch& rows) {
                          if (!target->takes_rejected) rows.ThrowIfRejected();
                          rows_read.Add(rows.size() + std::ssize(rows.rejected()));
                          out.Emit(rows);
                        });
  }
};

}  // namespace

Outputs ExpandCreate(const Application& use) {
  const formats::TextInput elements = AsJsonLines(use.config.Require("elements"));
  const auto output = std::make_shared<std::optional<Rows>>();
  const auto target = use.pipeline.Plan([elements, output] {
    RowDemand demand = (*output)->demand();
    demand.schema =
        Share(formats::InferSchema(formats::JsonFormat(), {&elements, 1}, demand.schema.get()));
    return demand;
  });
  *output = use.pipeline | Impulse() | Named("Emit", ParDo(EmitElements{elements, target}));
  return {(*output)->SetSchema(target.Then([](const RowDemand& it) { return it.schema; }))};
}

}  // namespace joist::yaml
