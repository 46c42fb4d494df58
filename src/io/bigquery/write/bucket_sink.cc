#include <arrow/filesystem/gcsfs.h>

#include "io/bigquery/write/file_sink.h"
#include "values/arrow_bridge.h"

namespace joist::bigquery {
namespace {

constexpr double kRetrySeconds = 90;

std::shared_ptr<arrow::fs::FileSystem> OpenCloudStorage(const ConnectionOptions& connection) {
  const std::string& endpoint = connection.gcs_endpoint;
  if (endpoint.empty() && connection.bigquery_endpoint.starts_with("http://")) {
    throw UsageError(
        "with an emulator's --bigquery_endpoint, --temp_location needs --gcs_endpoint");
  }
  auto options = endpoint.starts_with("http://") ? arrow::fs::GcsOptions::Anonymous()
                                                 : arrow::fs::GcsOptions::Defaults();
  if (!endpoint.empty()) {
    const std::size_t end = endpoint.find("://");
    options.scheme = endpoint.substr(0, end);
    options.endpoint_override = endpoint.substr(end + 3);
  }
  options.retry_limit_seconds = kRetrySeconds;
  return Unwrap(arrow::fs::GcsFileSystem::Make(options));
}

class BucketSink final : public FileSink {
 public:
  BucketSink(Connection& connection, const WritePlan& plan, std::string folder)
      : FileSink(connection, plan, std::move(folder)),
        storage_(OpenCloudStorage(connection.options())) {}

  void CleanUp() const override {
    arrow::fs::FileSelector folder;
    folder.base_dir = folder_path();
    folder.allow_not_found = true;
    const std::string context = "cannot remove gs://" + folder.base_dir;
    for (const arrow::fs::FileInfo& file : Unwrap(storage_->GetFileInfo(folder), context)) {
      Check(storage_->DeleteFile(file.path()), context);
    }
  }

 private:
  std::shared_ptr<arrow::io::OutputStream> Create(const std::string& path) const override {
    return Unwrap(storage_->OpenOutputStream(path), "cannot write gs://" + path);
  }

  std::shared_ptr<arrow::fs::FileSystem> storage_;
};

}  // namespace

std::unique_ptr<Sink> MakeBucketSink(Connection& connection, const WritePlan& plan) {
  std::string folder = connection.options().temp_location;
  while (folder.ends_with('/')) folder.pop_back();
  // To a load job, a star is a wildcard and a comma parts two URIs.
  if (!folder.starts_with("gs://") || folder.find_first_of("*,") != std::string::npos) {
    throw UsageError("--temp_location must look like gs://BUCKET/FOLDER");
  }
  return std::make_unique<BucketSink>(connection, plan, folder + "/" + plan.id);
}

}  // namespace joist::bigquery
