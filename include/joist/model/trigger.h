#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "joist/model/time.h"

namespace joist {

/// Says when a grouping emits what it holds for a window. Make one with the functions below.
/// The default fires when the watermark passes the end of the window, then for each late arrival.
struct Trigger {
  enum class Kind {
    kDefault,
    kAfterWatermark,  // children: none, the early trigger, or the early and the late one
    kAfterProcessingTime,
    kAfterCount,
    kRepeatedly,
    kAfterFirst,
    kAfterAll,
    kAfterEach,
    kOrFinally,
    kNever,
  };

  Kind kind = Kind::kDefault;
  std::vector<Trigger> children;
  std::int64_t count = 0;
  Duration delay{};
  Duration period{};  ///< zero when not aligned
  Duration offset{};

  /// Of AfterWatermark: also fires whenever `trigger` does, before or after the watermark.
  Trigger WithEarlyFirings(Trigger trigger) const;
  Trigger WithLateFirings(Trigger trigger) const;
  /// Of AfterProcessingTime: waits on to the next multiple of `period` past `offset`.
  Trigger AlignedTo(Duration period, Duration offset = {}) const;
  /// Fires like this one, and for the last time when `until` fires.
  Trigger OrFinally(Trigger until) const;

  bool has_late_firings() const { return kind == Kind::kAfterWatermark && children.size() == 2; }
  bool operator==(const Trigger&) const = default;
};

/// Fires when the watermark passes the end of the window.
Trigger AfterWatermark();
/// Fires `delay` after the first element of a pane arrives.
Trigger AfterProcessingTime(Duration delay = {});
/// Fires once a pane holds at least `count` elements.
Trigger AfterCount(std::int64_t count);
Trigger Repeatedly(Trigger trigger);
Trigger AfterFirst(std::vector<Trigger> triggers);
Trigger AfterAll(std::vector<Trigger> triggers);
/// Runs each trigger until it finishes, in order.
Trigger AfterEach(std::vector<Trigger> triggers);
/// Leaves the only pane to the window's expiry.
Trigger Never();

/// As the code that makes it would spell it.
std::string ToString(const Trigger& trigger);

}  // namespace joist
