#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace joist::sql {

/// A private DuckDB in memory, reached through ADBC. It loads no extension. Its errors are
/// InvalidQuery in GoogleSQL's terms, or Error where the machine is at fault.
class Database {
 public:
  /// Gives the next batch, or null at the end. It must not outlive the database, and is spoiled by
  /// any other call on it.
  using Cursor = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  enum class Threads { kCaller, kAll };

  /// It creates `spill_folder` when memory runs out, and removes it. With none, it fails then.
  explicit Database(Threads threads, const std::string& spill_folder = "");
  ~Database();

  /// From now on, SQL can reach these files and nothing else, and can change no setting.
  void Confine(std::span<const std::string> files);

  void Execute(const std::string& sql);
  Cursor Select(const std::string& sql);
  /// The one VARCHAR that `sql` selects.
  std::string TextOf(const std::string& sql);
  /// Adds rows to a table that has their columns.
  void Append(const std::string& table, const std::shared_ptr<arrow::RecordBatch>& rows);

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

/// DuckDB's spellings of a string and of a name.
std::string QuoteText(std::string_view text);
std::string QuoteName(std::string_view name);
/// `['a', 'b']`
std::string QuoteList(std::span<const std::string> texts);

}  // namespace joist::sql
