#pragma once

#include <memory>
#include <optional>
#include <string>

#include "joist/model/time.h"
#include "joist/values/wire.h"

namespace joist {

struct TimerOptions {
  /// A timer is a family: each tag is set, cleared and fired by itself.
  std::string tag;
  /// The timestamp of what OnTimer emits, at which the step's watermark waits until then. By
  /// default an event timer's own time, and for a processing timer the current timestamp.
  std::optional<Instant> output_timestamp;
};

class Timer;

struct FiredTimer {
  const Timer* family;
  std::string tag;
  Instant time;  ///< that it was set for
  Instant output_timestamp;

  /// Tells a State's timers apart: `timer.Is(state.flush)`.
  bool Is(const Timer& timer) const { return family == &timer; }
};

namespace internal {
struct TimerAccess;
}

/// A member of a stateful DoFn's State. Setting it again replaces the earlier setting.
class Timer {
 public:
  Timer(const Timer&) = delete;
  ~Timer();

  bool empty() const { return !untagged_ && !tagged_; }
  void Set(Instant time, const TimerOptions& options = {});
  void Clear(const std::string& tag = {});

 protected:
  explicit Timer(bool in_event_time);

 private:
  friend internal::TimerAccess;

  struct Setting {
    Instant time;
    Instant output_timestamp;
  };
  struct Tagged;

  void Put(const std::string& tag, Setting setting);

  std::optional<Setting> untagged_;
  std::unique_ptr<Tagged> tagged_;
  bool in_event_time_;
};

/// Fires once the watermark is past its time, which must not be after the window expires.
struct EventTimer : Timer {
  EventTimer() : Timer(true) {}
};

/// Fires at a time on the clock, or as the window expires if that comes first.
struct ProcessingTimer : Timer {
  ProcessingTimer() : Timer(false) {}
  void SetAfter(Duration delay, const TimerOptions& options = {});
};

class Bundle;

namespace internal {

/// What timers set on this thread need to know of the call in progress.
struct TimerContext {
  const Stamp* stamp;
  const Bundle* bundle;
  Duration allowed_lateness;

  static void Install(const TimerContext* context);
};

/// The runner's side of a timer.
struct TimerAccess {
  static bool InEventTime(const Timer& timer) { return timer.in_event_time_; }
  /// kMaxInstant if nothing is set.
  static Instant Earliest(const Timer& timer);
  static Instant Hold(const Timer& timer);
  static FiredTimer TakeEarliest(Timer& timer);
  static void Encode(const Timer& timer, Encoder& out);
  static void Decode(Timer& timer, Decoder& in);
  static std::size_t HeapBytes(const Timer& timer);
};

}  // namespace internal
}  // namespace joist
