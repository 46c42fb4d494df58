#pragma once

#include <cstddef>
#include <vector>

#include "joist/model/time.h"

namespace joist {
class WindowFn;
}

namespace joist::internal {

/// A value for each element of a batch, stored once while they are all equal.
template <class T>
struct StampColumn {
  T shared;
  std::vector<T> each;

  const T& operator[](std::size_t index) const { return each.empty() ? shared : each[index]; }

  /// Adds the value of element `index`, the next one.
  void Append(std::size_t index, const T& value) {
    if (!each.empty()) {
      each.push_back(value);
    } else if (index == 0 || !(value == shared)) {
      Start(index, value);
    }
  }

  [[gnu::noinline]] void Start(std::size_t index, const T& value) {
    if (index == 0) {
      shared = value;
    } else {
      each.assign(index, shared);
      each.push_back(value);
    }
  }
};

extern template struct StampColumn<Instant>;
extern template struct StampColumn<Window>;
extern template struct StampColumn<Pane>;

/// The timestamps, windows and panes of a batch.
struct Stamps {
  StampColumn<Instant> timestamps{kMinInstant};
  StampColumn<Window> windows;
  StampColumn<Pane> panes;
  /// When set, `windows` means nothing: each element is in all the windows that this assigns to
  /// its timestamp. Steps that do not look at windows then run once for an element, however many.
  const WindowFn* assigner = nullptr;

  bool vary() const {
    return !timestamps.each.empty() || !windows.each.empty() || !panes.each.empty();
  }

  Stamp operator[](std::size_t index) const {
    return {timestamps[index], windows[index], panes[index]};
  }

  void Append(std::size_t index, const Stamp& stamp);
  /// For the few loops that run once for each element.
  [[gnu::always_inline]] void Append(std::size_t index, Instant timestamp, const Window& window,
                                     const Pane& pane) {
    timestamps.Append(index, timestamp);
    windows.Append(index, window);
    panes.Append(index, pane);
  }

  /// Gives every element the same stamp.
  void Fill(const Stamp& stamp);
  void Truncate(std::size_t size);
  std::size_t bytes() const;
};

}  // namespace joist::internal
