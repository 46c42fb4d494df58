#include "runners/local/storage/temporary_database.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <mutex>

namespace joist::local {
namespace {

/// Nothing here outlives the process, so there is no journal and one endless transaction.
SQLite::Database Open(const std::string& schema) {
  SQLite::Database database("",
                            SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX);
  database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = FILE; " +
                schema + "; BEGIN");
  return database;
}

void Bind(SQLite::Statement& statement, int index, std::string_view bytes) {
  statement.bindNoCopy(index, bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size()));
}

/// An instant that never comes is NULL, which the indexes leave out.
void Bind(SQLite::Statement& statement, int index, Instant instant) {
  instant == kMaxInstant ? statement.bind(index)
                         : statement.bind(index, instant.time_since_epoch().count());
}

SQLite::Statement& With(SQLite::Statement& statement, const auto&... values) {
  statement.reset();
  [[maybe_unused]] int index = 0;
  (Bind(statement, ++index, values), ...);
  return statement;
}

std::string_view Bytes(const SQLite::Statement& row, int column) {
  const SQLite::Column value = row.getColumn(column);
  const void* const data = value.getBlob();
  return {static_cast<const char*>(data), static_cast<std::size_t>(value.getBytes())};
}

class Table final : public internal::StoredTable {
  void Add(std::string_view key, std::string_view value) override { With(add_, key, value).exec(); }

  void Seal() override { database_.exec("CREATE INDEX by_key ON pairs (key)"); }

  void Find(std::string_view key, const std::function<void(std::string_view)>& visit) override {
    const std::lock_guard lock(mutex_);
    for (With(find_, key); find_.executeStep();) visit(Bytes(find_, 0));
  }

  std::mutex mutex_;
  SQLite::Database database_ = Open("CREATE TABLE pairs (key BLOB, value BLOB)");
  SQLite::Statement add_{database_, "INSERT INTO pairs VALUES (?, ?)"};
  SQLite::Statement find_{database_, "SELECT value FROM pairs WHERE key = ?"};
};

}  // namespace

struct ColdKeys::Statements {
  SQLite::Database database = Open(
      "CREATE TABLE cold (key BLOB UNIQUE, watermark INT, clock INT, hold INT, state BLOB);"
      "CREATE INDEX by_watermark ON cold (watermark) WHERE watermark IS NOT NULL;"
      "CREATE INDEX by_clock ON cold (clock) WHERE clock IS NOT NULL;"
      "CREATE INDEX by_hold ON cold (hold) WHERE hold IS NOT NULL");
  SQLite::Statement put{database, "INSERT INTO cold VALUES (?, ?, ?, ?, ?)"};
  SQLite::Statement get{database, "SELECT state FROM cold WHERE key = ?"};
  SQLite::Statement erase{database, "DELETE FROM cold WHERE key = ?"};
  SQLite::Statement any{database, "SELECT key FROM cold NOT INDEXED LIMIT 1"};
  SQLite::Statement due{database,
                        "SELECT key FROM cold WHERE watermark <= ? "
                        "UNION ALL SELECT key FROM cold WHERE clock <= ? LIMIT 1"};
  SQLite::Statement earliest{database,
                             "SELECT (SELECT min(watermark) FROM cold WHERE watermark IS NOT NULL),"
                             " (SELECT min(clock) FROM cold WHERE clock IS NOT NULL),"
                             " (SELECT min(hold) FROM cold WHERE hold IS NOT NULL)"};
};

ColdKeys::ColdKeys() = default;
ColdKeys::~ColdKeys() = default;

void ColdKeys::Put(std::string_view key, std::string_view state, const Wakes& wakes) {
  if (!sql_) sql_ = std::make_unique<Statements>();
  With(sql_->put, key, wakes.watermark, wakes.clock, wakes.hold, state).exec();
  ++count_;
}

std::optional<std::string> ColdKeys::Take(std::string_view key) {
  if (empty() || !With(sql_->get, key).executeStep()) return std::nullopt;
  std::string state(Bytes(sql_->get, 0));
  sql_->get.reset();
  With(sql_->erase, key).exec();
  --count_;
  return state;
}

std::optional<std::string> ColdKeys::FindDue(const Clocks& clocks) {
  if (empty()) return std::nullopt;
  SQLite::Statement& query = clocks.watermark == kMaxInstant
                                 ? With(sql_->any)
                                 : With(sql_->due, clocks.watermark, clocks.now);
  if (!query.executeStep()) return std::nullopt;
  std::string key(Bytes(query, 0));
  query.reset();
  return key;
}

Wakes ColdKeys::Earliest() {
  if (empty()) return {};
  SQLite::Statement& row = With(sql_->earliest);
  row.executeStep();
  const auto instant = [&](int column) {
    return row.isColumnNull(column) ? kMaxInstant : AtMillis(row.getColumn(column).getInt64());
  };
  const Wakes wakes{instant(0), instant(1), instant(2)};
  row.reset();
  return wakes;
}

void ColdKeys::ForEach(const Visit& visit) {
  if (empty()) return;
  for (SQLite::Statement all(sql_->database, "SELECT key, state FROM cold"); all.executeStep();) {
    visit(Bytes(all, 0), Bytes(all, 1));
  }
}

std::shared_ptr<internal::StoredTable> NewStoredTable() { return std::make_shared<Table>(); }

}  // namespace joist::local
