#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "joist/model/internal/keys.h"
#include "joist/model/pcollection.h"

namespace joist::internal {

/// Encoded values by key, outside memory. Once it is sealed, any thread may look them up.
class StoredTable {
 public:
  virtual ~StoredTable() = default;
  virtual void Add(std::string_view key, std::string_view value) = 0;
  virtual void Seal() = 0;
  virtual void Find(std::string_view key, const std::function<void(std::string_view)>& visit) = 0;
};

class ViewStorage {
 public:
  virtual ~ViewStorage() = default;
  virtual std::shared_ptr<StoredTable> NewTable() = 0;
};

/// The typed half of a side input.
class ViewMaker {
 public:
  virtual ~ViewMaker() = default;
  /// `pane` holds one element of the View step's input, or is null for a window with none.
  virtual std::shared_ptr<const void> MakeValue(AnyBatch* pane, ViewStorage& storage) const = 0;
  /// Whether the pane's values are outside memory already.
  virtual bool IsPaged(AnyBatch& pane) const = 0;
};

/// Finds a key's values in a list that is sorted by key.
class KeyIndex {
 public:
  /// Returns the positions of `keys`, in the order to list their values in.
  std::vector<std::uint32_t> Build(const KeyColumn& keys);
  /// The range of that list for the only key in `key`.
  std::pair<std::size_t, std::size_t> Find(const KeyColumn& key) const;

 private:
  KeyTable table_;
  std::vector<std::size_t> starts_;
};

/// Checks the windowing of a side input, and keeps empty panes from replacing its value.
void PrepareForView(const AnyCollection& keyed, bool needs_earlier_panes);
/// Takes ownership of `maker`.
const Step& AddView(const AnyCollection& panes, const ViewMaker* maker);

[[noreturn]] void ThrowSeveral(const char* what, std::size_t count);

}  // namespace joist::internal
