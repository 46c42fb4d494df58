#include <arrow/io/file.h>
#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "io/bigquery/write/load_file.h"
#include "io/bigquery/write/staging_tables.h"
#include "values/arrow_bridge.h"
#include "values/random_id.h"
#include "values/temporary_file.h"

namespace joist::bigquery {
namespace {

/// Bounds the disk that each thread needs. A copy takes 1,200 tables, one for each file.
constexpr std::int64_t kFileBytes = std::int64_t{1} << 30;

/// Each file gets a table of its own, so a bundle that is run again adds no row twice, and threads
/// do not meet BigQuery's limit on changes to one table.
class UploadPart final : public PartWriter {
 public:
  UploadPart(RestClient& rest, const WritePlan& plan, const StagingTables& staging)
      : rest_(rest),
        plan_(plan),
        staging_(staging),
        file_(plan.schema, storage_, "a load file in " + TemporaryFolder()) {}

  void Write(const RowBatch& batch, std::vector<FailedRow>& /*refused*/) override {
    file_.Write(batch);
  }

  bool full() const override { return Unwrap(storage_->Tell()) >= kFileBytes; }

  Part Finish(std::vector<FailedRow>& /*refused*/) override {
    file_.Finish();
    // Arrow notes a file's size as it opens it, so this comes after the last byte.
    const auto reader = Unwrap(
        arrow::io::ReadableFile::Open(fcntl(storage_->file_descriptor(), F_DUPFD_CLOEXEC, 0)));
    const std::string key = RandomId();
    const TableReference table = staging_.Reference(key);
    staging_.Create(key);
    nlohmann::json load = DescribeLoadFiles(*plan_.schema);
    load["destinationTable"] = table.ToJson();
    load["createDisposition"] = "CREATE_NEVER";
    load["writeDisposition"] = "WRITE_APPEND";
    rest_.RunJob({table.project, table.table, plan_.destination.location}, {{"load", load}},
                 reader.get());
    return {key, file_.rows()};
  }

 private:
  RestClient& rest_;
  const WritePlan& plan_;
  const StagingTables& staging_;
  std::shared_ptr<arrow::io::FileOutputStream> storage_ =
      Unwrap(arrow::io::FileOutputStream::Open(OpenNamelessFile()));
  LoadFile file_;
};

class UploadSink final : public Sink {
 public:
  UploadSink(Connection& connection, const WritePlan& plan)
      : rest_(connection.Rest(plan.destination.table.project)),
        plan_(plan),
        staging_(connection, plan) {}

  std::unique_ptr<PartWriter> OpenPart() const override {
    return std::make_unique<UploadPart>(rest_, plan_, staging_);
  }

  void Commit(std::span<const Part> parts) const override {
    if (!parts.empty()) return staging_.Publish(parts);
    const Part empty{"empty"};  // copying it still creates or empties the table
    staging_.Create(empty.name);
    staging_.Publish({&empty, 1});
  }

  void CleanUp() const override { staging_.DeleteAll(); }

 private:
  RestClient& rest_;
  const WritePlan& plan_;
  StagingTables staging_;
};

}  // namespace

std::unique_ptr<Sink> MakeUploadSink(Connection& connection, const WritePlan& plan) {
  return std::make_unique<UploadSink>(connection, plan);
}

}  // namespace joist::bigquery
