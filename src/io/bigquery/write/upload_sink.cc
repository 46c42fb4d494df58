#include <arrow/io/file.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>

#include "io/bigquery/write/load_file.h"
#include "io/bigquery/write/staging_table.h"
#include "values/arrow_bridge.h"
#include "values/random_id.h"

namespace joist::bigquery {
namespace {

/// Bounds the disk that each thread needs. A table takes 1,500 loads a day.
constexpr std::int64_t kFileBytes = std::int64_t{1} << 30;

/// A temporary file with no name, so that even a kill leaves nothing behind.
std::shared_ptr<arrow::io::FileOutputStream> CreateNamelessFile() {
  std::string path = std::filesystem::temp_directory_path() / "joist-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
  unlink(path.c_str());
  return Unwrap(arrow::io::FileOutputStream::Open(descriptor));
}

class UploadPart final : public PartWriter {
 public:
  UploadPart(RestClient& rest, const WritePlan& plan, TableReference staging)
      : rest_(rest),
        plan_(plan),
        staging_(std::move(staging)),
        file_(plan.schema, storage_,
              "a load file in " + std::filesystem::temp_directory_path().string()) {}

  void Write(const RowBatch& batch, std::vector<FailedRow>& /*refused*/) override {
    file_.Write(batch);
  }

  bool full() const override { return Unwrap(storage_->Tell()) >= kFileBytes; }

  Part Finish(std::vector<FailedRow>& /*refused*/) override {
    file_.Finish();
    // Arrow notes a file's size as it opens it, so this comes after the last byte.
    const auto reader = Unwrap(
        arrow::io::ReadableFile::Open(fcntl(storage_->file_descriptor(), F_DUPFD_CLOEXEC, 0)));
    nlohmann::json load = DescribeLoadFiles(*plan_.schema);
    load["destinationTable"] = staging_.ToJson();
    load["createDisposition"] = "CREATE_NEVER";
    load["writeDisposition"] = "WRITE_APPEND";
    const JobName job{staging_.project, plan_.id + "_upload_" + RandomId(),
                      plan_.destination.location};
    rest_.RunJob(job, {{"load", load}}, reader.get());
    return {job.id, file_.rows()};
  }

 private:
  RestClient& rest_;
  const WritePlan& plan_;
  TableReference staging_;
  std::shared_ptr<arrow::io::FileOutputStream> storage_ = CreateNamelessFile();
  LoadFile file_;
};

class UploadSink final : public Sink {
 public:
  UploadSink(Connection& connection, const WritePlan& plan)
      : rest_(connection.Rest(plan.destination.table.project)),
        plan_(plan),
        staging_(connection, plan) {}

  void Prepare() const override { staging_.Create(); }
  std::unique_ptr<PartWriter> OpenPart() const override {
    return std::make_unique<UploadPart>(rest_, plan_, staging_.reference());
  }
  void Commit(std::span<const Part> parts) const override { staging_.Publish(parts); }
  void CleanUp() const override { staging_.Delete(); }

 private:
  RestClient& rest_;
  const WritePlan& plan_;
  StagingTable staging_;
};

}  // namespace

std::unique_ptr<Sink> MakeUploadSink(Connection& connection, const WritePlan& plan) {
  return std::make_unique<UploadSink>(connection, plan);
}

}  // namespace joist::bigquery
