#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace joist {

/// Event time and processing time count milliseconds, as Beam's portable runners do.
using Duration = std::chrono::milliseconds;
using Instant = std::chrono::sys_time<Duration>;

constexpr Instant AtMillis(std::int64_t millis) { return Instant(Duration(millis)); }

inline constexpr Instant kMinInstant = AtMillis(-9'223'372'036'854'775);
/// The watermark of a collection that is complete.
inline constexpr Instant kMaxInstant = AtMillis(9'223'372'036'854'775);

/// From `start` up to, and without, `end`. The default is the global window.
struct Window {
  Instant start = kMinInstant;
  Instant end = kMaxInstant - std::chrono::days(1) + Duration(1);

  constexpr Instant max_timestamp() const { return end - Duration(1); }
  constexpr bool is_global() const { return *this == Window(); }
  constexpr bool Contains(Instant instant) const { return start <= instant && instant < end; }
  auto operator<=>(const Window&) const = default;
};

/// When a pane fired, against the watermark passing the end of its window.
enum class Timing : std::uint8_t { kEarly, kOnTime, kLate, kUnknown };

/// Which firing of a trigger an element came from. The default is that none has fired.
struct Pane {
  Timing timing = Timing::kUnknown;
  bool is_first = true;
  bool is_last = true;
  std::int64_t index = 0;
  /// The position among the panes that are not early, or -1 for an early one.
  std::int64_t on_time_index = 0;

  bool operator==(const Pane&) const = default;
};

/// What an element carries beside its value.
struct Stamp {
  Instant timestamp = kMinInstant;
  Window window;
  Pane pane;

  bool operator==(const Stamp&) const = default;
};

/// RFC 3339 in UTC, or `-inf` and `+inf` for the two ends of time.
std::string ToString(Instant instant);
/// Such as `1m30s`.
std::string ToString(Duration duration);
/// `[start, end)` or `global`.
std::string ToString(const Window& window);

namespace internal {

/// The latest instant, at or before `instant`, that is a multiple of `period` past `offset`.
Instant AlignDown(Instant instant, Duration period, Duration offset);

}  // namespace internal
}  // namespace joist
