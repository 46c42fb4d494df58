#include <arrow/io/file.h>
#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "io/bigquery/write/sinks/file_sink.h"
#include "io/bigquery/write/sinks/staging_tables.h"
#include "values/arrow_bridge.h"
#include "values/random_id.h"
#include "values/temporary_file.h"

namespace joist::bigquery::writing {
namespace {

/// Bounds the disk that each writer needs.
constexpr std::int64_t kLargestUpload = std::int64_t{1} << 30;

/// Each file gets a table of its own, so a bundle that is run again adds no row twice, and threads
/// do not meet BigQuery's limit on changes to one table.
class UploadPart final : public LoadFilePart {
 public:
  UploadPart(const Context& context, const SchemaPtr& schema, StagingTables staging,
             const std::shared_ptr<arrow::io::FileOutputStream>& storage)
      : LoadFilePart(context, schema, storage, "a load file in " + TemporaryFolder(),
                     kLargestUpload),
        schema_(schema),
        staging_(std::move(staging)),
        storage_(storage) {}

  Part Finish() override {
    file().Finish();
    // Arrow notes a file's size as it opens it, so this comes after the last byte.
    const auto reader = Unwrap(
        arrow::io::ReadableFile::Open(fcntl(storage_->file_descriptor(), F_DUPFD_CLOEXEC, 0)));
    const std::string key = RandomId();
    staging_.Load(key, DescribeLoadFiles(*schema_), reader.get());
    return {key, file().rows()};
  }

 private:
  SchemaPtr schema_;
  StagingTables staging_;
  std::shared_ptr<arrow::io::FileOutputStream> storage_;
};

class UploadSink final : public Sink {
 public:
  using Sink::Sink;

  std::unique_ptr<PartWriter> OpenPart() const override {
    return std::make_unique<UploadPart>(
        context_, target_->row_schema, staging_,
        Unwrap(arrow::io::FileOutputStream::Open(OpenNamelessFile())));
  }

  std::optional<std::string> Commit(const Commitment& given) const override {
    Commitment commitment = given;
    if (commitment.parts.empty()) {  // copying an empty table still creates or empties this one
      staging_.Create(commitment.parts.emplace_back(RandomId()).name);
    }
    std::string job = staging_.Publish(commitment);
    for (const Part& table : commitment.parts) staging_.Discard(table.name);
    return job;
  }

 private:
  StagingTables staging_{context_, target_};
};

}  // namespace

std::unique_ptr<Sink> MakeUploadSink(Context& context, const TargetPtr& target) {
  return std::make_unique<UploadSink>(context, target);
}

}  // namespace joist::bigquery::writing
