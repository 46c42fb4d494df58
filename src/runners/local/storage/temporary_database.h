#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "joist/model/internal/view_maker.h"
#include "runners/local/clocks.h"

// Keyed data beyond memory, in SQLite's temporary databases. Each is a file with no name, in
// TMPDIR or /var/tmp, and has a cache of 2 MB.
namespace joist::local {

/// The encoded state of keys that were put out of memory. For one thread at a time.
class ColdKeys {
 public:
  using Visit = std::function<void(std::string_view key, std::string_view state)>;

  ColdKeys();
  ~ColdKeys();

  bool empty() const { return count_ == 0; }
  void Put(std::string_view key, std::string_view state, const Wakes& wakes);
  /// Removes a key, and returns its state.
  std::optional<std::string> Take(std::string_view key);
  /// Some key that is due. At the final watermark all are.
  std::optional<std::string> FindDue(const Clocks& clocks);
  Wakes Earliest();
  void ForEach(const Visit& visit);

 private:
  struct Statements;
  std::unique_ptr<Statements> sql_;
  std::size_t count_ = 0;
};

std::shared_ptr<internal::StoredTable> NewStoredTable();

}  // namespace joist::local
