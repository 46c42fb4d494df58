#include "joist/model/time.h"

#include <absl/time/time.h>

namespace joist {

std::string ToString(Instant instant) {
  if (instant <= kMinInstant) return "-inf";
  if (instant >= kMaxInstant) return "+inf";
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ",
                          absl::FromUnixMillis(instant.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

std::string ToString(Duration duration) {
  return absl::FormatDuration(absl::Milliseconds(duration.count()));
}

std::string ToString(const Window& window) {
  if (window.is_global()) return "global";
  return "[" + ToString(window.start) + ", " + ToString(window.end) + ")";
}

Instant internal::AlignDown(Instant instant, Duration period, Duration offset) {
  const Duration past = (instant.time_since_epoch() - offset) % period;
  return instant - (past < Duration() ? past + period : past);
}

}  // namespace joist
