#include "warehouse/store/catalog.h"

#include <SQLiteCpp/Database.h>

#include <array>
#include <string>

#include "joist/values/error.h"

namespace joist::warehouse {
namespace {

constexpr int kBusyTimeoutMillis = 60'000;

constexpr const char* kFormat1 = R"sql(
CREATE TABLE datasets (
  project TEXT, dataset TEXT, location TEXT NOT NULL, properties TEXT NOT NULL,
  table_lifetime INTEGER, created INTEGER NOT NULL, modified INTEGER NOT NULL,
  PRIMARY KEY (project, dataset)) WITHOUT ROWID;

CREATE TABLE tables (
  id TEXT PRIMARY KEY, project TEXT NOT NULL, dataset TEXT NOT NULL, name TEXT NOT NULL,
  schema TEXT NOT NULL, properties TEXT NOT NULL, created INTEGER NOT NULL,
  modified INTEGER NOT NULL, expires INTEGER, version INTEGER NOT NULL, generation INTEGER NOT NULL,
  UNIQUE (project, dataset, name));
CREATE INDEX tables_by_expiry ON tables (expires);

CREATE TABLE streams (
  id TEXT PRIMARY KEY, table_id TEXT NOT NULL, type INTEGER NOT NULL, rows INTEGER NOT NULL,
  flushed_rows INTEGER NOT NULL, finalized INTEGER NOT NULL, process TEXT NOT NULL,
  created INTEGER NOT NULL, committed INTEGER, expires INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX streams_by_expiry ON streams (expires);
CREATE INDEX streams_by_table ON streams (table_id);

CREATE TABLE snapshots (id TEXT PRIMARY KEY, expires INTEGER NOT NULL, description TEXT NOT NULL);
CREATE INDEX snapshots_by_expiry ON snapshots (expires);
CREATE TABLE holders (snapshot TEXT, process TEXT, PRIMARY KEY (snapshot, process)) WITHOUT ROWID;

CREATE TABLE files (
  position INTEGER PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, rows INTEGER NOT NULL,
  bytes INTEGER NOT NULL);
CREATE INDEX files_by_owner ON files (owner);
CREATE INDEX files_by_name ON files (name);
CREATE TABLE unlisted_files (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE jobs (
  project TEXT, id TEXT, location TEXT NOT NULL, process TEXT NOT NULL, created INTEGER NOT NULL,
  ended INTEGER, error_reason TEXT NOT NULL, error_message TEXT NOT NULL,
  configuration TEXT NOT NULL, statistics TEXT NOT NULL, PRIMARY KEY (project, id));
CREATE INDEX jobs_by_start ON jobs (project, created, id);
CREATE INDEX jobs_by_end ON jobs (ended);

CREATE TRIGGER dataset_deleted AFTER DELETE ON datasets BEGIN
  DELETE FROM tables WHERE project = old.project AND dataset = old.dataset;
END;
CREATE TRIGGER table_deleted AFTER DELETE ON tables BEGIN
  DELETE FROM streams WHERE table_id = old.id;
  DELETE FROM files WHERE owner = old.id;
END;
CREATE TRIGGER stream_deleted AFTER DELETE ON streams BEGIN
  DELETE FROM files WHERE owner = old.id;
END;
CREATE TRIGGER holder_deleted AFTER DELETE ON holders BEGIN
  DELETE FROM snapshots
  WHERE id = old.snapshot AND NOT EXISTS (SELECT 1 FROM holders WHERE snapshot = old.snapshot);
END;
CREATE TRIGGER snapshot_deleted AFTER DELETE ON snapshots BEGIN
  DELETE FROM holders WHERE snapshot = old.id;
  DELETE FROM files WHERE owner = old.id;
END;
CREATE TRIGGER file_deleted AFTER DELETE ON files
WHEN NOT EXISTS (SELECT 1 FROM files WHERE name = old.name) BEGIN
  INSERT INTO unlisted_files VALUES (old.name);
END;
CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
  DELETE FROM unlisted_files WHERE name = new.name;
END;
)sql";

constexpr const char* kFormat2 = R"sql(
ALTER TABLE tables ADD COLUMN traits TEXT NOT NULL DEFAULT '{}';
ALTER TABLE files ADD COLUMN partition_key INTEGER;

CREATE TABLE change_marks (
  table_id TEXT, key BLOB, sequence BLOB NOT NULL, expires INTEGER,
  PRIMARY KEY (table_id, key)) WITHOUT ROWID;
CREATE INDEX change_marks_by_expiry ON change_marks (expires) WHERE expires IS NOT NULL;

CREATE TRIGGER changed_table_deleted AFTER DELETE ON tables BEGIN
  DELETE FROM change_marks WHERE table_id = old.id;
  DELETE FROM files WHERE owner = old.id || ':changes';
END;
)sql";

// Step N turns format N into format N + 1, and an empty file has format 0.
constexpr std::array<const char*, Catalog::kFormatVersion> kSteps = {kFormat1, kFormat2};

}  // namespace

Catalog::Connection::Connection(const std::filesystem::path& file)
    : database(std::make_unique<SQLite::Database>(
          file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyTimeoutMillis)) {}

Catalog::Catalog(const std::filesystem::path& file) : for_writes_(file), for_reads_(file) {
  SQLite::Database& database = *for_writes_.database;
  const int version = database.execAndGet("PRAGMA user_version").getInt();
  if (version < 0 || version > kFormatVersion) {
    throw Error("its format is version " + std::to_string(version) +
                ", and this Joist reads up to " + std::to_string(kFormatVersion) +
                "; use a newer Joist");
  }
  if (version == kFormatVersion) return;
  database.exec("PRAGMA journal_mode = WAL");
  Transaction transaction(*this, Access::kBookkeeping);
  for (int step = version; step < kFormatVersion; ++step) database.exec(kSteps[step]);
  database.exec("PRAGMA user_version = " + std::to_string(kFormatVersion));
  transaction.Commit();
}

Catalog::~Catalog() = default;

Transaction::Transaction(Catalog::Connection& connection)
    : lock_(connection.mutex), database_(*connection.database) {}

// With a write-ahead log, NORMAL cannot corrupt the database, and the next FULL commit syncs it.
Transaction::Transaction(Catalog& catalog, Access access)
    : Transaction(access == Access::kRead ? catalog.for_reads_ : catalog.for_writes_) {
  database_.exec(access == Access::kRead    ? "BEGIN"
                 : access == Access::kWrite ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                            : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
  if (lock_) database_.tryExec("ROLLBACK");
}

void Transaction::Commit() {
  database_.exec("COMMIT");
  lock_.unlock();
}

}  // namespace joist::warehouse
