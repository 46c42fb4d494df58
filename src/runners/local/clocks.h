#pragma once

#include <algorithm>

#include "joist/model/time.h"

namespace joist::local {

/// Where time stands for a stage in one round.
struct Clocks {
  /// The input watermark before the round, against which the round's elements are late or not.
  Instant previous_watermark = kMinInstant;
  /// The input watermark after the round's elements.
  Instant watermark = kMinInstant;
  Instant now = kMinInstant;
};

/// What something that waits is waiting for. kMaxInstant means that it does not apply.
struct Wakes {
  Instant watermark = kMaxInstant;  ///< to run once the watermark has reached this
  Instant clock = kMaxInstant;      ///< or the processing time this
  Instant hold = kMaxInstant;       ///< the output watermark stays at or before this

  void Include(const Wakes& other) {
    watermark = std::min(watermark, other.watermark);
    clock = std::min(clock, other.clock);
    hold = std::min(hold, other.hold);
  }

  bool IsDue(const Clocks& clocks) const {
    return (watermark != kMaxInstant && watermark <= clocks.watermark) || clock <= clocks.now;
  }
};

}  // namespace joist::local
