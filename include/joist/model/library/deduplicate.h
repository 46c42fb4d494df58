#pragma once

#include <functional>

#include "joist/model/library/elements.h"
#include "joist/model/state.h"

namespace joist {

enum class TimeDomain { kProcessingTime, kEventTime };

struct DeduplicateOptions {
  /// How long an element is remembered, at least, unless its window expires first.
  Duration duration = std::chrono::minutes(10);
  TimeDomain domain = TimeDomain::kProcessingTime;
};

namespace internal {

template <class Id, class T>
struct DropSeen {
  /// An id has been seen for as long as one of its timers is set.
  struct State {
    EventTimer forget_by_watermark;
    ProcessingTimer forget_by_clock;
  };

  void Process(KV<Id, T>&& pair, State& state, Instant timestamp, Window window,
               Output<T>& out) const {
    if (!state.forget_by_watermark.empty() || !state.forget_by_clock.empty()) return;
    const Instant expiry = ExpiryOf(window, allowed_lateness);
    if (options.domain == TimeDomain::kEventTime) {
      state.forget_by_watermark.Set(std::min(timestamp + options.duration, expiry));
    } else {
      state.forget_by_clock.SetAfter(options.duration, {.output_timestamp = expiry});
    }
    out.Emit(std::move(pair.value));
  }

  static void OnTimer(const Id& /*id*/, State& /*state*/, const FiredTimer& /*timer*/) {}

  DeduplicateOptions options;
  Duration allowed_lateness;
};

}  // namespace internal

/// Passes each element on at once, unless one that is equal, or has the same result of `id_of`,
/// came shortly before in its window.
template <class F = std::identity>
class Deduplicate {
 public:
  explicit Deduplicate(DeduplicateOptions options = {}, F id_of = {})
      : options_(options), id_of_(std::move(id_of)) {}

  template <class T>
  PCollection<T> Expand(PCollection<T> input) const {
    const auto keyed = input | WithKeys(id_of_);
    using Id = typename decltype(keyed)::Element::Key;
    return keyed | ParDo(internal::DropSeen<Id, T>{options_, input.windowing().allowed_lateness});
  }

 private:
  DeduplicateOptions options_;
  F id_of_;
};

}  // namespace joist
