#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/store/records.h"

namespace SQLite {
class Database;
}

namespace joist::warehouse {

/// The SQLite database that says what a warehouse holds. It is used through Transaction.
class Catalog {
 public:
  static constexpr int kFormatVersion = 2;

  /// Creates or upgrades the file, which two callers must not do at once. Refuses a newer format.
  explicit Catalog(const std::filesystem::path& file);
  ~Catalog();

 private:
  friend class Transaction;

  struct Connection {
    explicit Connection(const std::filesystem::path& file);

    std::mutex mutex;
    std::unique_ptr<SQLite::Database> database;
  };

  // Apart, so that no read waits for a commit to reach the disk. It sees the commit only then.
  Connection for_writes_;
  Connection for_reads_;
};

enum class Access {
  kRead,
  kWrite,        ///< on disk when Commit returns
  kBookkeeping,  ///< a write that a power cut may undo, and that waits for no disk
};

/// A consistent view of the catalog, and changes that land together on Commit or not at all.
/// Writers take turns across processes, so do no slow work inside one, and never nest two.
/// Whatever has expired is absent.
class Transaction {
 public:
  Transaction(Catalog& catalog, Access access);
  Transaction(const Transaction&) = delete;
  ~Transaction();

  void Commit();

  std::optional<Dataset> FindDataset(const DatasetName& name);
  Dataset GetDataset(const DatasetName& name);  ///< Get... throws notFound
  /// In order of name, from the first after `after`. Hidden ones start with an underscore.
  std::vector<Dataset> ListDatasets(const std::string& project, bool with_hidden,
                                    const std::string& after, std::int64_t limit);
  void SaveDataset(Dataset& dataset);  ///< sets its times
  void DeleteDataset(const DatasetName& name);

  std::optional<Table> FindTable(const TableName& name);  ///< disregards a decorator
  Table GetTable(const TableName& name);
  std::vector<Table> ListTables(const DatasetName& name, const std::string& after,
                                std::int64_t limit);
  /// Sets its times and version, and the id of a new one.
  void SaveTable(Table& table);
  /// Saves only its generation and the time, after a change of its rows alone.
  void TouchTable(const Table& table);
  void DeleteTable(const Table& table);

  /// `owner` is the id of a table, write stream or snapshot. Deleting that empties its list.
  DataFiles FilesOf(const std::string& owner);
  DataFiles LastFilesOf(const std::string& owner, std::int64_t count);
  void AddFiles(const std::string& owner, const DataFiles& files);
  void RemoveFiles(const std::string& owner);
  void RemoveFirstFiles(const std::string& owner, std::int64_t count);
  /// Puts one file in the place of a run of them. False if any of those has left its list.
  bool ReplaceFiles(const std::string& owner, const DataFiles& run, const DataFile& replacement);
  bool IsListed(const std::string& file_name);

  /// For each key, the sequence of its mark, or an empty one.
  std::vector<std::string> FindSequences(const Table& table, const std::vector<std::string>& keys);
  void SaveMarks(const Table& table, const std::vector<ChangeMark>& marks);
  /// Drops the table's marks and its change log.
  void ForgetChanges(const Table& table);

  std::optional<Job> FindJob(const std::string& project, const std::string& id);
  struct JobFilter {
    std::int64_t min_created;
    std::int64_t max_created;
    bool running;
    bool done;
  };
  /// Newest first, from the job after the one with the id `after`.
  std::vector<Job> ListJobs(const std::string& project, const JobFilter& filter,
                            const std::string& after, std::int64_t limit);
  void SaveJob(const Job& job);
  void DeleteJob(const Job& job);

  std::optional<WriteStream> FindStream(const std::string& id);
  void SaveStream(const WriteStream& stream);

  /// A snapshot keeps its files on disk until it expires or its last holder lets go.
  void AddSnapshot(const std::string& id, const std::string& description, std::int64_t expires);
  std::optional<std::string> DescribeSnapshot(const std::string& id);
  void HoldSnapshot(const std::string& id, const std::string& process);
  void ReleaseSnapshot(const std::string& id, const std::string& process);
  void ReleaseSnapshots(const std::string& process);

  /// The processes that have jobs or PENDING streams under way.
  std::vector<std::string> BusyProcesses();
  /// Fails those jobs and deletes those streams.
  void AbandonWorkOf(const std::string& process);

  void DeleteExpired();
  /// The files that have left their last list, and were not forgotten since.
  std::vector<std::string> UnlistedFiles();
  void ForgetUnlistedFiles(const std::vector<std::string>& names);

 private:
  explicit Transaction(Catalog::Connection& connection);

  std::unique_lock<std::mutex> lock_;
  SQLite::Database& database_;
};

}  // namespace joist::warehouse
