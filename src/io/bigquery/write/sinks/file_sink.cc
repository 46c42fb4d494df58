#include "io/bigquery/write/sinks/file_sink.h"

#include <arrow/io/interfaces.h>

#include <nlohmann/json.hpp>

#include "io/bigquery/write/sinks/jobs.h"
#include "io/bigquery/write/sinks/staging_tables.h"
#include "values/arrow_bridge.h"
#include "values/random_id.h"

namespace joist::bigquery::writing {
namespace {

using nlohmann::json;

constexpr std::size_t kMostSourceUris = 10'000;
constexpr std::int64_t kLargestFile = std::int64_t{1} << 40;

LoadFile::Limits LoadFileLimits(const Spec& spec, std::int64_t most_bytes) {
  const std::int64_t asked = spec.options.max_file_size;
  return {.file_bytes = asked > 0 ? std::min(asked, most_bytes) : most_bytes,
          .memory_bytes = spec.is_dynamic() ? 4 << 20 : 16 << 20};
}

class FilePart final : public LoadFilePart {
 public:
  FilePart(const Context& context, const SchemaPtr& schema,
           const std::shared_ptr<arrow::io::OutputStream>& sink, const std::string& uri)
      : LoadFilePart(context, schema, sink, uri, kLargestFile), uri_(uri), sink_(sink) {}

  Part Finish() override {
    file().Finish();
    Check(sink_->Close(), uri_);
    return {uri_, file().rows(), file().bytes()};
  }

 private:
  std::string uri_;
  std::shared_ptr<arrow::io::OutputStream> sink_;
};

}  // namespace

LoadFilePart::LoadFilePart(const Context& context, const SchemaPtr& schema,
                           std::shared_ptr<arrow::io::OutputStream> sink, std::string name,
                           std::int64_t most_bytes)
    : PartWriter(context.reports_written_rows()),
      file_(schema, std::move(sink), std::move(name), LoadFileLimits(context.spec(), most_bytes)) {}

void LoadFilePart::Write(const RowBatch& batch) {
  file_.Write(batch);
  Take(batch);
}

std::unique_ptr<PartWriter> FileSink::OpenPart() const {
  const bool parquet = LoadFormatFor(*target_->row_schema) == LoadFormat::kParquet;
  const std::string uri = folder_ + "/" + RandomId() + (parquet ? ".parquet" : ".jsonl");
  return std::make_unique<FilePart>(context_, target_->row_schema, Create(uri), uri);
}

std::optional<std::string> FileSink::Commit(const Commitment& commitment) const {
  std::vector<Part> files = commitment.parts;
  // With no rows, the job still creates or empties the table, but it needs a file.
  if (files.empty()) files.push_back(OpenPart()->Finish());
  const auto lists = SplitForJobs(files, kMostSourceUris, context_.options());
  std::string job =
      lists.size() == 1 ? LoadAtOnce(commitment, files) : LoadInSteps(commitment, lists);
  AfterCommit("could not clean up", [&] {
    for (const Part& file : files) Remove(file.name);
  });
  return job;
}

json FileSink::LoadOf(std::span<const Part> files) const {
  json load = DescribeLoadFiles(*target_->row_schema);
  for (const Part& file : files) load["sourceUris"].push_back(file.name);
  return load;
}

std::string FileSink::LoadAtOnce(const Commitment& commitment, std::span<const Part> files) const {
  json load = LoadOf(files);
  const bool creates_first = NeedsCreating(*target_);
  if (creates_first) Provide(*target_, context_.spec());
  if (commitment.disposition == WriteDisposition::kWriteTruncate &&
      (target_->kept_schema || creates_first) && target_->partition.decorator.empty()) {
    load["writeDisposition"] = "WRITE_TRUNCATE_DATA";  // keeps constraints and access policies
  }
  if (target_->changes_kept_schema()) {
    for (const SchemaUpdateOption option : context_.options().schema_update_options) {
      load["schemaUpdateOptions"].push_back(NameOf(option));
    }
  }
  return RunCommitJob(context_, *target_, commitment, "load", std::move(load));
}

std::string FileSink::LoadInSteps(Commitment commitment,
                                  const std::vector<std::span<const Part>>& lists) const {
  const StagingTables staging(context_, target_);
  commitment.parts.clear();
  for (const std::span<const Part> files : lists) {
    const json load = LoadOf(files);
    Part& table = commitment.parts.emplace_back(HexFingerprint(load.dump()));
    for (const Part& file : files) table.rows += file.rows;
    staging.Load(table.name, load);
  }
  return staging.Publish(commitment);
}

}  // namespace joist::bigquery::writing
