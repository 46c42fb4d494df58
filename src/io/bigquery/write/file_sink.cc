#include "io/bigquery/write/file_sink.h"

#include <arrow/io/interfaces.h>

#include <nlohmann/json.hpp>

#include "io/bigquery/write/load_file.h"
#include "values/arrow_bridge.h"
#include "values/random_id.h"

namespace joist::bigquery {
namespace {

using nlohmann::json;

class FilePart final : public PartWriter {
 public:
  FilePart(const SchemaPtr& schema, std::shared_ptr<arrow::io::OutputStream> sink, std::string uri)
      : uri_(std::move(uri)), sink_(std::move(sink)), file_(schema, sink_, uri_) {}

  void Write(const RowBatch& batch, std::vector<FailedRow>& /*refused*/) override {
    file_.Write(batch);
  }

  bool full() const override { return file_.full(); }

  Part Finish(std::vector<FailedRow>& /*refused*/) override {
    file_.Finish();
    Check(sink_->Close(), uri_);
    return {uri_, file_.rows()};
  }

 private:
  std::string uri_;
  std::shared_ptr<arrow::io::OutputStream> sink_;
  LoadFile file_;
};

json LoadInto(const WritePlan& plan) {
  json load = DescribeLoadFiles(*plan.schema);
  load["destinationTable"] = plan.destination.table.ToJson();
  load["createDisposition"] = NameOf(plan.options.create_disposition);
  load["writeDisposition"] = NameOf(plan.options.write_disposition);
  if (plan.options.write_disposition == WriteDisposition::kWriteTruncate &&
      plan.destination.kept_schema) {
    load["writeDisposition"] = "WRITE_TRUNCATE_DATA";  // keeps constraints and access policies
  }
  if (plan.changes_kept_schema()) {
    for (const SchemaUpdateOption option : plan.options.schema_update_options) {
      load["schemaUpdateOptions"].push_back(NameOf(option));
    }
  }
  return load;
}

}  // namespace

std::unique_ptr<PartWriter> FileSink::OpenPart() const {
  const bool parquet = LoadFormatFor(*plan_.schema) == LoadFormat::kParquet;
  const std::string name = "/" + RandomId() + (parquet ? ".parquet" : ".jsonl");
  return std::make_unique<FilePart>(plan_.schema, Create(folder_path() + name), folder_ + name);
}

void FileSink::Commit(std::span<const Part> parts) const {
  json load = LoadInto(plan_);
  for (const Part& part : parts) load["sourceUris"].push_back(part.name);
  if (parts.empty()) {  // the job still creates or empties the table, but it needs a file
    std::vector<FailedRow> none;
    load["sourceUris"].push_back(OpenPart()->Finish(none).name);
  }
  const Destination& destination = plan_.destination;
  connection_.Rest(destination.table.project)
      .RunJob({destination.table.project, plan_.id + "_load", destination.location},
              {{"load", load}});
}

}  // namespace joist::bigquery
