#include "warehouse/store/disk.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace joist::warehouse {

OpenFile::OpenFile(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) Fail("open");
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OpenFile::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      Fail("write");
    }
  }
}

void OpenFile::Sync() const {
  if (fsync(descriptor_) != 0) Fail("sync");
}

void OpenFile::Lock() const {
  while (flock(descriptor_, LOCK_EX) != 0) {
    if (errno != EINTR) Fail("lock");
  }
}

bool OpenFile::TryLock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) Fail("lock");
  return false;
}

void OpenFile::Fail(std::string_view action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(),
                          "cannot " + std::string(action) + " " + path_.string());
}

void Sync(const std::filesystem::path& path) { OpenFile(path, O_RDONLY).Sync(); }

void CreateDurableFolder(const std::filesystem::path& folder) {
  if (std::filesystem::is_directory(folder)) return;
  CreateDurableFolder(folder.parent_path());
  std::filesystem::create_directory(folder);
  Sync(folder.parent_path());
}

TemporaryPath::~TemporaryPath() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace joist::warehouse
