#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "joist/io/files.h"
#include "joist/model/basics.h"
#include "support/rows.h"
#include "support/scratch_folder.h"

namespace joist::test {

using Strings = std::vector<std::string>;

/// Runs each test in an empty folder.
class Files : public ::testing::Test {
 protected:
  Files() { std::filesystem::current_path(folder_.path()); }
  ~Files() override { std::filesystem::current_path(previous_); }

  static Options FourThreads() { return Options({"--threads=4"}); }

  static void Save(const std::string& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
  }

  static std::string Contents(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
  }

  static Strings Listing() {
    Strings names;
    for (const auto& entry : std::filesystem::directory_iterator(".")) {
      names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  /// Reads as a step that has `demand` would.
  std::vector<RowBatch> ReadBatches(const ReadRowsOptions& options, const RowDemand& demand = {}) {
    struct Keep {
      void Process(const RowBatch& rows) const {
        static std::mutex mutex;
        const std::lock_guard lock(mutex);
        batches->push_back(rows);
      }
      std::vector<RowBatch>* batches;
    };
    std::vector<RowBatch> batches;
    Pipeline pipeline(FourThreads());
    const PCollection<Row> rows = pipeline | ReadRows(options);
    rows.AddDemand([demand] { return demand; });
    rows | ParDo(Keep{&batches});
    metrics_ = pipeline.Run().metrics;
    return batches;
  }

  /// The rows as JSON, sorted.
  Strings Read(const Strings& paths, const RowDemand& demand = {}) {
    Strings rows = JsonRows(ReadBatches({.paths = paths}, demand));
    std::ranges::sort(rows);
    return rows;
  }

  static void Copy(const std::string& from, const std::string& to) {
    Pipeline pipeline(FourThreads());
    pipeline | ReadRows({.paths = Strings{from}}) | WriteRows({.path = to});
    pipeline.Run();
  }

  /// Of the last read.
  const Metrics& metrics() const { return metrics_; }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  ScratchFolder folder_;
  Metrics metrics_;
};

inline auto FailsWith(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

}  // namespace joist::test
