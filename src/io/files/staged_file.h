#pragma once

#include <arrow/io/type_fwd.h>

#include <filesystem>
#include <memory>
#include <string>

namespace joist::files {

/// Output under a hidden name, which takes its real one only when it is complete and on disk.
/// Standard output, a pipe and a device cannot be replaced, so they are written in place.
class StagedFile {
 public:
  /// Throws Error, as Publish does, naming the file.
  explicit StagedFile(const std::string& path);
  StagedFile(const StagedFile&) = delete;
  ~StagedFile() { Discard(); }

  /// For messages.
  const std::string& name() const { return name_; }
  const std::shared_ptr<arrow::io::OutputStream>& stream() const { return stream_; }

  /// Creates the folders above the file, if they are missing.
  void Publish();
  /// Removes the output unless it has been published.
  void Discard() noexcept;

 private:
  int OpenStaged(const std::string& path);

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path staged_;  // empty when there is nothing to publish or discard
  std::shared_ptr<arrow::io::OutputStream> stream_;
  int descriptor_ = -1;  // which the stream owns
};

}  // namespace joist::files
