#include "joist/io/files/source.h"

#include <absl/strings/match.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "io/files/file_system.h"

namespace joist::files {
namespace {

// A folder that cannot be listed may hold files that match, so it is an error.
int IsFatal(const char* /*folder*/, int error) { return error != ENOENT && error != ENOTDIR; }

std::vector<std::string> ExpandGlob(const std::string& pattern) {
  if (absl::StrContains(pattern, "**")) {
    throw UsageError(pattern + ": a glob cannot have `**`; give one `*` for each level of folders");
  }
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> release(&found, globfree);
  const int result = glob(pattern.c_str(), GLOB_MARK | GLOB_NOSORT, IsFatal, &found);
  if (result != 0 && result != GLOB_NOMATCH) ThrowSystemError(pattern);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::erase_if(paths, [](const std::string& path) { return path.ends_with('/'); });
  if (paths.empty()) throw Error(pattern + ": no file matches");
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> Expand(const std::string& pattern) {
  CheckLocal(pattern);
  std::error_code ignored;
  const bool is_glob = pattern.find_first_of("*?[") != std::string::npos &&
                       !std::filesystem::exists(pattern, ignored);
  return is_glob ? ExpandGlob(pattern) : std::vector{pattern};
}

}  // namespace

std::vector<InputFile> MatchFiles(const std::vector<std::string>& patterns) {
  if (patterns.empty()) throw UsageError("no file to read is given");
  std::vector<InputFile> files;
  std::set<std::string> seen;
  for (const std::string& pattern : patterns) {
    for (const std::string& path : Expand(pattern)) {
      InputFile file{path, path, InputFile::kPipe};
      struct stat status{};
      if (path == kStandardStream) {
        file.name = "stdin";
      } else if (stat(path.c_str(), &status) != 0) {
        ThrowSystemError(path);
      } else if (S_ISDIR(status.st_mode)) {
        throw Error(path + ": is a folder; a glob such as '*.csv' names the files in one");
      } else if (S_ISREG(status.st_mode)) {
        file.size = status.st_size;
      }
      if (!seen.insert(std::filesystem::absolute(path).lexically_normal()).second) {
        throw UsageError(file.name + ": the file is named twice, so its rows would arrive twice");
      }
      files.push_back(std::move(file));
    }
  }
  return files;
}

void ReportProgress(std::int64_t bytes, std::int64_t rows) {
  static const Counter bytes_read("bytes_read");
  static const Counter rows_read("rows_read");
  bytes_read.Add(bytes);
  rows_read.Add(rows);
}

PCollection<InputFile> internal::EmitFiles(Pipeline& pipeline,
                                           const Planned<std::vector<InputFile>>& files) {
  const auto emit = [files](Unit, Output<InputFile>& out) {
    if (std::ranges::count(*files, InputFile::kPipe, &InputFile::size) == 0) {
      std::int64_t total = 0;
      for (const InputFile& file : *files) total += file.size;
      Gauge("bytes_total").Set(total);
    }
    for (const InputFile& file : *files) out.Emit(file);
  };
  return pipeline | Impulse() | Named("Match", FlatMap(emit)) | Reshuffle();
}

}  // namespace joist::files
