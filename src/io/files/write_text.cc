#include <memory>

#include "io/files/file_sink.h"
#include "values/row_json.h"

namespace joist {
namespace files {
namespace {

struct WriteLines {
  void Setup() { sink = planned->get(); }

  void Process(std::string_view line, Output<std::int64_t>& /*counts*/) {
    pending.text().append(line) += '\n';
    pending.AddRows(1, *sink);
  }

  void FinishBundle(Output<std::int64_t>& counts) { pending.FinishBundle(*sink, counts); }

  Planned<std::shared_ptr<FileSink>> planned;
  FileSink* sink = nullptr;
  PendingText pending;
};

}  // namespace
}  // namespace files

PCollection<WrittenFile> WriteText::Expand(PCollection<std::string> lines) const {
  const auto sink = files::PlanSink(lines.pipeline(), [path = options_.path] {
    return std::make_shared<files::FileSink>(*path);
  });
  return files::PublishAfter(files::InOneWindow(lines) | ParDo(files::WriteLines{sink}), sink);
}

PCollection<WrittenFile> WriteFailedRows::Expand(PCollection<FailedRow> rows) const {
  return rows | Named("ToJson", Map([](const FailedRow& row) { return ToJsonLine(row); })) |
         WriteText(options_);
}

}  // namespace joist
