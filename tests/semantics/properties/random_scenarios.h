#pragma once

#include <algorithm>
#include <random>
#include <set>
#include <string>

#include "semantics/scenario.h"

namespace joist::semantics {

/// How much a script has of each thing.
struct Shape {
  int rounds = 25;
  int most_elements = 8;  ///< in a round
  int keys = 3;
  int hot_percent = 0;  ///< of the elements go to one more key
  int spread = 12;      ///< of timestamps around the watermark, in milliseconds
};

/// Times are a few milliseconds apart, so that they often land exactly on a boundary.
class RandomScenarios {
 public:
  explicit RandomScenarios(int seed) : random_(seed) {}

  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  bool Chance(int percent) { return Between(1, 100) <= percent; }

  Scenario Next(Transform transform, const Shape& shape, bool is_bounded = false) {
    Scenario scenario{.transform = transform,
                      .timer_delay = Millis(1, 8),
                      .downstream = Downstream::kMillisecondWindows,
                      .is_bounded = is_bounded};
    Windowing& windowing = scenario.windowing;
    windowing = {.windows = Windows(/*may_merge=*/transform != Transform::kTimers),
                 .trigger = Chance(15) ? Trigger() : AnyTrigger(3),
                 .accumulation = static_cast<Accumulation>(Between(0, 1)),
                 .allowed_lateness = Chance(30) ? Duration() : Millis(1, 25),
                 .timestamps = static_cast<TimestampCombiner>(Chance(40) ? 0 : Between(1, 2)),
                 .on_time_pane = Chance(70) ? EmptyPane::kEmit : EmptyPane::kSkip,
                 .closing_pane = Chance(30) ? EmptyPane::kEmit : EmptyPane::kSkip,
                 .allow_finishing_trigger = true};
    if (Chance(40)) windowing.trigger = Repeatedly(windowing.trigger);
    if (windowing.windows == GlobalWindows()) {  // where it must be able to fire early
      windowing.trigger = Repeatedly(AfterFirst({AfterCount(Between(1, 9)), windowing.trigger}));
    }
    scenario.script =
        is_bounded ? std::vector<Event>{{.elements = Elements(shape, {})}} : Script(shape);
    scenario.script.push_back({.watermark = kMaxInstant});
    return scenario;
  }

  Execution AnyExecution() {
    Execution execution{.flags = {"--threads=" + std::to_string(Between(1, 4)),
                                  Chance(50) ? "--checking=true" : "--checking=false"},
                        .reshuffles = Chance(50)};
    if (Chance(30)) execution.should_restart = [this] { return Chance(20); };
    return execution;
  }

 private:
  Duration Millis(int least, int most) { return Duration(Between(least, most)); }

  WindowFnPtr Windows(bool may_merge) {
    const int kind = Between(0, may_merge ? 9 : 4);
    const Duration size = Millis(1, 12);
    const Duration period = Millis(3, 8);
    const Duration offset = Millis(0, 4);
    if (kind == 0) return GlobalWindows();
    if (kind <= 2) return FixedWindows(size, offset);
    return kind <= 4 ? SlidingWindows(size, period, offset) : Sessions(size / 2 + Duration(1));
  }

  Trigger Leaf() {
    const int kind = Between(0, 10);
    if (kind == 0) return Never();
    if (kind <= 2) return AfterWatermark();
    if (kind <= 7) return AfterCount(Between(1, 4));
    const Trigger delayed = AfterProcessingTime(Millis(0, 8));
    const Duration period = Millis(2, 6);
    return kind == 8 ? delayed.AlignedTo(period, Millis(0, 3)) : delayed;
  }

  Trigger AnyTrigger(int depth) {
    if (depth == 0 || Chance(55 - depth * 15)) return Leaf();
    std::vector<Trigger> some{AnyTrigger(depth - 1), AnyTrigger(depth - 1)};
    if (Chance(30)) some.push_back(Leaf());
    switch (Between(0, 9)) {
      case 0:
        return Repeatedly(some[0]);
      case 1:
        return AfterFirst(some);
      case 2:
        return AfterAll(some);
      case 3:
      case 4:
        return AfterEach(some);
      case 5:
        return Repeatedly(some[0]).OrFinally(some[1]);
      case 6:
        return AfterWatermark().WithEarlyFirings(some[0]);
      case 7:
        return AfterWatermark().WithLateFirings(some[0]);
      default:
        return AfterWatermark().WithEarlyFirings(some[0]).WithLateFirings(some[1]);
    }
  }

  std::vector<Event> Script(const Shape& shape) {
    const bool is_compound = Chance(60);
    std::vector<Event> script(shape.rounds);
    Instant watermark = AtMillis(-10);
    for (Event& event : script) {
      const int only = Between(0, 3);
      if (is_compound ? Chance(50) : only == 0) event.clock_advance = Millis(1, 5);
      if (is_compound ? Chance(70) : only >= 2) event.elements = Elements(shape, watermark);
      if (is_compound ? Chance(50) : only == 1) {
        event.watermark = watermark += Chance(5) ? Millis(10, 40) : Millis(0, 5);
      }
    }
    return script;
  }

  /// A round's elements have no order, so at most one of each key has a TimerAction.
  std::vector<Element> Elements(const Shape& shape, Instant around) {
    std::vector<Element> elements(Between(1, shape.most_elements));
    std::set<std::string> acted;
    for (auto& [key, value, timestamp] : elements) {
      key = Chance(shape.hot_percent) ? "hot" : "k" + std::to_string(Between(1, shape.keys));
      value = ++serial_ * 10 + (acted.insert(key).second ? Between(0, 8) : 0);
      timestamp = around + Millis(-shape.spread, shape.spread);
    }
    return elements;
  }

  std::mt19937 random_;
  std::int64_t serial_ = 0;
};

}  // namespace joist::semantics
