#include <arrow/io/file.h>
#include <fcntl.h>

#include <filesystem>

#include "io/bigquery/write/file_sink.h"
#include "values/arrow_bridge.h"

namespace joist::bigquery {
namespace {

/// A file whose bytes start for the disk as they are written, so that the sync before the commit
/// finds little left to do.
class EagerFile final : public arrow::io::OutputStream {
 public:
  explicit EagerFile(const std::string& path)
      : file_(Unwrap(arrow::io::FileOutputStream::Open(path))) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    ARROW_RETURN_NOT_OK(file_->Write(data, size));
    written_ += size;
    if (const std::int64_t end = written_ / kStepBytes * kStepBytes; end > started_) {
      sync_file_range(file_->file_descriptor(), started_, end - started_, SYNC_FILE_RANGE_WRITE);
      started_ = end;
    }
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Tell() const override { return written_; }
  arrow::Status Close() override { return file_->Close(); }
  bool closed() const override { return file_->closed(); }

 private:
  static constexpr std::int64_t kStepBytes = 4 << 20;

  std::shared_ptr<arrow::io::FileOutputStream> file_;
  std::int64_t written_ = 0;
  std::int64_t started_ = 0;
};

class LocalFileSink final : public FileSink {
 public:
  using FileSink::FileSink;

  void Prepare() const override { std::filesystem::create_directory(folder_path()); }
  void CleanUp() const override { std::filesystem::remove_all(folder_path()); }

 private:
  std::shared_ptr<arrow::io::OutputStream> Create(const std::string& path) const override {
    return std::make_shared<EagerFile>(path);
  }
};

}  // namespace

std::unique_ptr<Sink> MakeLocalFileSink(Connection& connection, const WritePlan& plan) {
  const std::filesystem::path folder = connection.Local().StagingFolder() / plan.id;
  return std::make_unique<LocalFileSink>(connection, plan, "file://" + folder.string());
}

}  // namespace joist::bigquery
