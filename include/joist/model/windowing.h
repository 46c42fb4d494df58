#pragma once

#include <optional>

#include "joist/model/trigger.h"
#include "joist/model/window_fn.h"

namespace joist {

/// Whether a pane holds only what came since the last one, or all that its window has seen.
enum class Accumulation { kDiscarding, kAccumulating };

/// The timestamp of a grouping's output.
enum class TimestampCombiner { kEndOfWindow, kEarliest, kLatest };

/// Whether a pane with no new element is emitted.
enum class EmptyPane { kSkip, kEmit };

/// How groupings treat a collection in time.
struct Windowing {
  WindowFnPtr windows = GlobalWindows();
  Trigger trigger;
  Accumulation accumulation = Accumulation::kDiscarding;
  /// How long past the end of a window the watermark may go before its elements are dropped.
  Duration allowed_lateness{};
  TimestampCombiner timestamps = TimestampCombiner::kEndOfWindow;
  EmptyPane on_time_pane = EmptyPane::kEmit;
  EmptyPane closing_pane = EmptyPane::kSkip;
  /// Accepts a trigger that can finish, and so drop the elements that come after.
  bool allow_finishing_trigger = false;
};

namespace internal {

/// The last instant at which a window takes elements.
Instant ExpiryOf(const Window& window, Duration allowed_lateness);

}  // namespace internal
}  // namespace joist
