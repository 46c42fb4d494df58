#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

// The system calls that durability and locking rest on. Failures throw std::system_error.
namespace joist::warehouse {

/// An open file or folder.
class OpenFile {
 public:
  /// `flags` are those of open(2).
  OpenFile(std::filesystem::path path, int flags);
  OpenFile(OpenFile&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~OpenFile();

  void Write(std::string_view bytes) const;
  void Sync() const;

  /// A lock lasts until the file is closed, which the system does when a process dies.
  void Lock() const;
  bool TryLock() const;

 private:
  [[noreturn]] void Fail(std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

/// Makes a file's contents, or a folder's entries, survive a power cut.
void Sync(const std::filesystem::path& path);

/// Creates a folder and its missing parents so that they survive a power cut.
void CreateDurableFolder(const std::filesystem::path& folder);

/// Removes a file or folder when it goes out of scope.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::filesystem::path path) : path_(std::move(path)) {}
  TemporaryPath(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace joist::warehouse
