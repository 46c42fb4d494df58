#include "runners/local/keyed/window_index.h"

#include <algorithm>

namespace joist::local {

void WindowIndex::Add(const Window& window, const Wakes& wakes) {
  if (wakes.watermark != kMaxInstant) by_watermark_.emplace(wakes.watermark, window);
  if (wakes.clock != kMaxInstant) by_clock_.emplace(wakes.clock, window);
  if (wakes.hold != kMaxInstant) by_hold_.emplace(wakes.hold, window);
}

void WindowIndex::Remove(const Window& window, const Wakes& wakes) {
  by_watermark_.erase({wakes.watermark, window});
  by_clock_.erase({wakes.clock, window});
  by_hold_.erase({wakes.hold, window});
}

Wakes WindowIndex::Earliest() const {
  const auto first = [](const Queue& queue) {
    return queue.empty() ? kMaxInstant : queue.begin()->first;
  };
  return {first(by_watermark_), first(by_clock_), first(by_hold_)};
}

std::vector<Window> WindowIndex::Due(const Clocks& clocks) const {
  std::vector<Window> due;
  const auto take = [&](const Queue& queue, Instant reached) {
    for (auto at = queue.begin(); at != queue.end() && at->first <= reached; ++at) {
      due.push_back(at->second);
    }
  };
  take(by_watermark_, clocks.watermark);
  take(by_clock_, clocks.now);
  std::ranges::sort(due);
  due.erase(std::ranges::unique(due).begin(), due.end());
  return due;
}

std::size_t WindowIndex::bytes() const {
  constexpr std::size_t kNodeBytes = 64;
  return (by_watermark_.size() + by_clock_.size() + by_hold_.size()) * kNodeBytes;
}

}  // namespace joist::local
