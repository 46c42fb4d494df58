#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "io/files/staged_file.h"
#include "joist/io/files.h"
#include "joist/model/basics.h"

namespace joist::files {

/// One output file, which all the threads of a write share.
class FileSink {
 public:
  explicit FileSink(const std::string& path) : path_(path), file_(path) {}
  virtual ~FileSink() = default;

  /// Compresses `text` by itself, if the file's name asks for that, and then takes its turn to
  /// write. Gzip members and zstd frames, end to end, are one valid file.
  void AppendText(std::string_view text);

  /// Each bundle tells how many rows it wrote, both here and in its output.
  void CountRows(std::int64_t rows) { rows_ += rows; }

  /// `rows` is the sum of the bundles' outputs.
  WrittenFile Publish(std::int64_t rows);
  void Discard() { file_.Discard(); }

 protected:
  const StagedFile& file() const { return file_; }

  /// Writes whatever the format puts last.
  virtual void Finish();

 private:
  std::string path_;
  std::mutex mutex_;
  StagedFile file_;
  std::atomic<std::int64_t> rows_ = 0;
};

/// What one thread has formatted and not yet written.
class PendingText {
 public:
  std::string& text() { return text_; }

  void AddRows(std::int64_t rows, FileSink& sink) {
    rows_ += rows;
    if (text_.size() >= kBlockBytes) Flush(sink);
  }

  void FinishBundle(FileSink& sink, Output<std::int64_t>& out);

 private:
  static constexpr std::size_t kBlockBytes = std::size_t{512} << 10;

  void Flush(FileSink& sink);

  std::string text_;
  std::int64_t rows_ = 0;
};

/// Opens a sink before any element flows, and discards it if the run fails.
template <class Open>
auto PlanSink(Pipeline& pipeline, const Open& open) {
  return pipeline.Plan([&pipeline, open] {
    auto sink = open();
    pipeline.OnExit([sink] { sink->Discard(); });
    return sink;
  });
}

/// Puts a bounded collection in one window, since it goes to one file.
template <class T>
PCollection<T> InOneWindow(PCollection<T> input) {
  if (!input.is_bounded()) input.pipeline().Refuse("a file cannot hold an unbounded collection");
  return input | WindowInto(Windowing());
}

/// Publishes the file once every bundle has reported its rows.
PCollection<WrittenFile> PublishAfter(PCollection<std::int64_t> row_counts,
                                      const Planned<std::shared_ptr<FileSink>>& sink);

}  // namespace joist::files
