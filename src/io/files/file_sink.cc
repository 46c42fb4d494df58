#include "io/files/file_sink.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include <utility>

#include "io/files/format_names.h"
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

WrittenFile FileSink::Publish() {
  Finish();
  ThrowIfCancelled();  // Ctrl-C also ends what feeds a pipe, and the input then looks complete
  file_.Publish();
  return {path_, rows_};
}

void PendingText::Flush(FileSink& sink) {
  if (!text_.empty()) sink.AppendText(text_);
  text_.clear();
  sink.CountRows(std::exchange(rows_, 0));
}

}  // namespace joist::files
