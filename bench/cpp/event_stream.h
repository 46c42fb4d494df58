#pragma once

#include <chrono>
#include <cstdint>
#include <numeric>
#include <vector>

#include "joist/joist.h"

namespace joist::bench {

/// An event's place in a stream.
struct Tick {
  std::int64_t id;
  std::int64_t number;  ///< within its generator
};

/// Generators that run side by side through the same span of event time, each with its own range
/// of ids, as the partitions of a topic would. They go as fast as their events are taken.
struct Schedule {
  static Schedule From(Options& options, std::int64_t events_per_second) {
    const auto events = options.Require<std::int64_t>("events", "How many events, in all");
    const int generators = options.Get<int>("generators", 2, "Must divide the number of events");
    if (generators < 1 || events % generators != 0) {
      throw UsageError("--generators must divide --events");
    }
    return {generators, events / generators, 1'000'000 / events_per_second * generators};
  }

  /// From 15 July 2015, as in Beam's Nexmark.
  Instant TimeOf(std::int64_t number) const {
    return AtMillis(1'436'918'400'000 + number * micros_apart / 1000);
  }

  int generators;
  std::int64_t events_each;
  std::int64_t micros_apart;
};

template <class Make>
struct Generator {
  static constexpr Watermarks kWatermarks = Watermarks::kOutputTimestamps;
  static bool IsUnbounded() { return true; }

  OffsetRange InitialRestriction(int /*generator*/) const { return {0, schedule.events_each}; }

  void Process(int generator, Tracker<OffsetRange>& tracker,
               Output<std::invoke_result_t<Make, Tick>>& out) const {
    const std::int64_t first_id = generator * schedule.events_each;
    for (auto number = tracker.restriction().begin; tracker.TryClaim(number); ++number) {
      out.EmitAt(make(Tick{first_id + number, number}), schedule.TimeOf(number));
    }
  }

  Schedule schedule;
  Make make;
};

/// An unbounded collection of `make(tick)`, with timestamps and a watermark.
template <class Make>
auto GenerateEvents(Pipeline& pipeline, Schedule schedule, Make make) {
  std::vector<int> generators(schedule.generators);
  std::iota(generators.begin(), generators.end(), 0);
  return pipeline | Create(generators) | ParDo(Generator<Make>{schedule, make});
}

}  // namespace joist::bench
