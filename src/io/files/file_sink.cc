#include "io/files/file_sink.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include <numeric>
#include <utility>

#include "io/files/format_names.h"
#include "joist/model/side_inputs.h"
#include "values/arrow_bridge.h"

namespace joist::files {
namespace {

std::string Compress(std::string_view text, arrow::Compression::type type) {
  // The defaults of the gzip and zstd programs.
  const int level = type == arrow::Compression::GZIP ? 6 : 3;
  const auto codec = Unwrap(arrow::util::Codec::Create(type, level));
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string packed(codec->MaxCompressedLen(std::ssize(text), bytes), '\0');
  packed.resize(Unwrap(codec->Compress(std::ssize(text), bytes, std::ssize(packed),
                                       reinterpret_cast<std::uint8_t*>(packed.data()))));
  return packed;
}

}  // namespace

void FileSink::AppendText(std::string_view text) {
  const arrow::Compression::type compression = CompressionOfPath(path_);
  std::string packed;
  if (compression != arrow::Compression::UNCOMPRESSED) text = packed = Compress(text, compression);
  const std::lock_guard lock(mutex_);
  Check(file_.stream()->Write(text), file_.name());
}

// A compressed file needs one member, even if that is empty.
void FileSink::Finish() {
  if (rows_ == 0) AppendText("");
}

WrittenFile FileSink::Publish(std::int64_t rows) {
  if (rows != rows_) {
    throw Error(file_.name() + ": a file must be written by one process, with no bundle repeated");
  }
  Finish();
  file_.Publish();
  return {path_, rows};
}

void PendingText::Flush(FileSink& sink) {
  if (!text_.empty()) sink.AppendText(text_);
  text_.clear();
}

void PendingText::FinishBundle(FileSink& sink, Output<std::int64_t>& out) {
  Flush(sink);
  sink.CountRows(rows_);
  out.Emit(std::exchange(rows_, 0));
}

PCollection<WrittenFile> PublishAfter(PCollection<std::int64_t> row_counts,
                                      const Planned<std::shared_ptr<FileSink>>& sink) {
  const auto publish = [sink](Unit, const std::vector<std::int64_t>& counts) {
    return (*sink)->Publish(std::reduce(counts.begin(), counts.end()));
  };
  const auto counts = row_counts | AsList();
  return row_counts.pipeline() | Impulse() | Named("Publish", Map(publish, counts));
}

}  // namespace joist::files
