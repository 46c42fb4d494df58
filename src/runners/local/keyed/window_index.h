#pragma once

#include <set>
#include <utility>
#include <vector>

#include "runners/local/clocks.h"

namespace joist::local {

/// A key's windows in the order in which they are due, for a key that has too many to scan.
class WindowIndex {
 public:
  void Add(const Window& window, const Wakes& wakes);
  /// Takes the wakes that the window was added with.
  void Remove(const Window& window, const Wakes& wakes);

  Wakes Earliest() const;
  /// In order.
  std::vector<Window> Due(const Clocks& clocks) const;
  std::size_t bytes() const;

 private:
  using Queue = std::set<std::pair<Instant, Window>>;

  Queue by_watermark_;
  Queue by_clock_;
  Queue by_hold_;
};

}  // namespace joist::local
