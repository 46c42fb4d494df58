#include "conformance/conformance.h"

namespace joist {
namespace {

struct UsesEveryCell {
  struct State {
    ValueState<int> last;
    BagState<int> all;
    CombiningState<int, Mean> mean;
    MapState<bool, int> by_parity;
    SetState<int> tens;
    OrderedListState<int> history;
  };

  static void Process(const Pair& pair, State& state, Instant timestamp,
                      Output<std::vector<int>>& /*out*/) {
    state.last.Write(std::max(pair.value, state.last.Read().value_or(0)));
    state.all.Add(pair.value);
    state.mean.Add(pair.value);
    const bool odd = pair.value % 2 != 0;
    state.by_parity.Put(odd, state.by_parity.Find(odd).value_or(0) + 1);
    state.tens.Add(pair.value / 10);
    state.history.Add(pair.value, timestamp);
  }

  static void OnWindowExpiration(const std::string& /*key*/, State& state,
                                 Output<std::vector<int>>& out) {
    out.Emit(
        {*state.last.Read(), static_cast<int>(state.mean.Read()), *state.by_parity.Find(true)});
    out.Emit(Sorted(state.all.Read()));
    out.Emit(state.tens.Read());
    state.history.Clear(At(0), At(4));
    std::vector<int> history;
    for (const auto& [value, timestamp] : state.history.Read()) history.push_back(value);
    out.Emit(history);
  }
};

void ExpectEveryKind(PCollection<Pair> pairs) {
  const auto summaries = pairs | WindowInto(FixedWindows(100s)) | ParDo(UsesEveryCell());
  PAssert(summaries)
      .InWindow(Between(0, 100))
      .ContainsInAnyOrder({{15, 10, 2}, {2, 13, 15}, {0, 1}, {13, 15}});
  PAssert(summaries)
      .InWindow(Between(100, 200))
      .ContainsInAnyOrder({{101, 101, 1}, {101}, {10}, {101}});
}

TEST(State, EveryKindIsKeptForAKeyAndWindow) {
  TestPipeline p;
  ExpectEveryKind(Timed(p, {{"k", 13}, {"k", 101}, {"k", 2}, {"k", 15}}));
  p.Run();
}

TEST(State, OfAStreamLastsFromBundleToBundle) {
  TestPipeline p;
  ExpectEveryKind(p | TestStream<Pair>()
                          .AddTimestamped(Events({13, 101}))
                          .AdvanceWatermarkTo(At(1))
                          .AddTimestamped(Events({2}))
                          .AdvanceWatermarkTo(At(2))
                          .AddTimestamped(Events({15}))
                          .AdvanceWatermarkToInfinity());
  p.Run();
}

TEST(State, IsNotMadeAgainForAnExpiredWindow) {
  TestPipeline p;
  ExpectEveryKind(p | TestStream<Pair>()
                          .AddTimestamped(Events({13, 101, 2, 15}))
                          .AdvanceWatermarkTo(At(100))
                          .AddTimestamped(Events({51}))
                          .AdvanceWatermarkToInfinity());
  RunAndExpectDropped(p, 1);
}

struct SetsTimers {
  struct State {
    EventTimer quiet;
    EventTimer each;
    ProcessingTimer clock;
  };

  static void Process(const Pair& pair, State& state, Instant timestamp,
                      Output<std::string>& /*out*/) {
    state.quiet.Set(timestamp + 5s);
    state.each.Set(timestamp + 20s,
                   {.tag = std::to_string(pair.value), .output_timestamp = timestamp});
    if (pair.value == 3) state.each.Clear("2");
    if (state.clock.empty()) state.clock.SetAfter(1min);
  }

  static void OnTimer(const std::string& /*key*/, State& state, const FiredTimer& timer,
                      Output<std::string>& out) {
    out.Emit(timer.Is(state.quiet)   ? "quiet"
             : timer.Is(state.clock) ? "clock"
                                     : "each " + timer.tag);
  }
};

TEST(Timers, AreReplacedClearedTaggedAndHoldTheWatermark) {
  TestPipeline p;
  const auto stream = TestStream<Pair>()
                          .AddTimestamped(Events({1}))
                          .AddTimestamped(Events({2}))
                          .AddTimestamped(Events({3}))
                          .AdvanceWatermarkTo(At(15))
                          .AdvanceProcessingTime(1min)
                          .AdvanceWatermarkTo(At(30))
                          .AdvanceWatermarkToInfinity();
  const auto fired = p | stream | ParDo(SetsTimers());
  PAssert(fired | ReifyTimestamps())
      .ContainsInAnyOrder(
          {{"quiet", At(8)}, {"clock", At(1)}, {"each 1", At(1)}, {"each 3", At(3)}});
  // They fire long after their window has ended, and are still on time in it.
  PAssert(fired | WindowInto(FixedWindows(10s)) | CombineGlobally(Count()))
      .InOnTimePane(Between(0, 10))
      .ContainsInAnyOrder({4});
  p.Run();
}

struct Loops {
  struct State {
    EventTimer tick;
  };
  static void Process(const Pair& /*pair*/, State& state, Window window, Output<Instant>& /*out*/) {
    state.tick.Set(window.start);
  }
  static void OnTimer(const std::string& /*key*/, State& state, const FiredTimer& timer,
                      Window window, Output<Instant>& out) {
    out.Emit(timer.time);
    if (timer.time + 4s < window.end) state.tick.Set(timer.time + 4s);
  }
};

TEST(Timers, SetThemselvesAgainOnBoundedInputToo) {
  TestPipeline p;
  PAssert(Timed(p, {{"a", 1}, {"a", 2}}) | WindowInto(FixedWindows(10s)) | ParDo(Loops()))
      .ContainsInAnyOrder({At(0), At(4), At(8)});
  p.Run();
}

TEST(Timers, OfEitherKindFireByTheEndOfBoundedInput) {
  TestPipeline p;
  PAssert(Timed(p, {{"k", 1}, {"j", 4}}) | WindowInto(FixedWindows(1min)) | ParDo(SetsTimers()) |
          ReifyTimestamps())
      .ContainsInAnyOrder({{"quiet", At(6)},
                           {"clock", At(1)},
                           {"each 1", At(1)},
                           {"quiet", At(9)},
                           {"clock", At(4)},
                           {"each 4", At(4)}});
  p.Run();
}

TEST(Timers, CannotOutliveTheirWindow) {
  TestPipeline p;
  Timed(p, {{"a", 1}}) | WindowInto(FixedWindows(2s)) | ParDo(SetsTimers());
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("after its window expires"));
}

TEST(State, IsRefusedInWindowsThatMerge) {
  TestPipeline p;
  EXPECT_THAT(ErrorOf([&] { Timed(p, {}) | WindowInto(Sessions(1s)) | ParDo(Loops()); }),
              HasSubstr("windows that merge"));
}

TEST(GroupIntoBatches, LosesNoValueOfManyKeys) {
  TestPipeline p;
  const auto batches = p | GenerateSequence({.to = 10'000}) |
                       Map([](std::int64_t n) { return KV{n % 5, n}; }) |
                       GroupIntoBatches({.size = 300});
  PAssert(batches | Map([](const auto& batch) { return batch.value.size(); }) | CountPerElement())
      .ContainsInAnyOrder({{300, 30}, {200, 5}});
  PAssert(batches | FlatMap([](const auto& batch) { return batch.value.ToVector(); }) |
          CombineGlobally(Sum()))
      .ContainsInAnyOrder({49'995'000});
  p.Run();
}

PCollection<Pair> OneAndThenThree(Pipeline& p) {
  return p | TestStream<Pair>()
                 .AddElements({{"k", 1}})
                 .AdvanceProcessingTime(2s)
                 .AddElements({{"k", 2}})
                 .AddElements({{"k", 300}})
                 .AddElements({{"k", 4}})
                 .AdvanceWatermarkToInfinity();
}

auto AssertBatches(PCollection<Pair> pairs, const BatchLimits& limits) {
  return PAssert(pairs | GroupIntoBatches(limits) | SortValues() | Values());
}

TEST(GroupIntoBatches, CutsByCountAndBytes) {
  TestPipeline p;
  const auto pairs = OneAndThenThree(p);
  AssertBatches(pairs, {.size = 3}).ContainsInAnyOrder({{1, 2, 300}, {4}});
  AssertBatches(pairs, {.bytes = 3}).ContainsInAnyOrder({{1, 2}, {4, 300}});
  PAssert(pairs | GroupIntoShardedBatches({.size = 1}) |
          Map([](const auto& batch) { return Group{batch.key.key, batch.value.ToVector()}; }))
      .ContainsInAnyOrder({{"k", {1}}, {"k", {2}}, {"k", {300}}, {"k", {4}}});
  p.Run();
}

// A step with timers in processing time is alone in its pipeline, since Prism can hang if it is
// running when another step fails.
TEST(GroupIntoBatches, CutsByTime) {
  TestPipeline p;
  AssertBatches(OneAndThenThree(p), {.size = 9, .max_wait = 1s})
      .ContainsInAnyOrder({{1}, {2, 4, 300}});
  p.Run();
}

PCollection<Pair> RepeatsOfAKey(Pipeline& p) {
  return p | TestStream<Pair>()
                 .AddTimestamped(Events({1}))
                 .AddTimestamped(Events({2}))
                 .AdvanceProcessingTime(1min)
                 .AddTimestamped(Events({3}))
                 .AdvanceWatermarkTo(At(20))
                 .AddTimestamped(Events({21}))
                 .AdvanceWatermarkToInfinity();
}

TEST(Deduplicate, ForgetsInProcessingTime) {
  TestPipeline p;
  PAssert(RepeatsOfAKey(p) | Deduplicate({10s}, &Pair::key) | Values()).ContainsInAnyOrder({1, 3});
  p.Run();
}

TEST(Deduplicate, ForgetsInEventTime) {
  TestPipeline p;
  PAssert(RepeatsOfAKey(p) | Deduplicate({10s, TimeDomain::kEventTime}, &Pair::key) | Values())
      .ContainsInAnyOrder({1, 21});
  p.Run();
}

TEST(Deduplicate, RemembersForMinutesByDefault) {
  TestPipeline p;
  PAssert(RepeatsOfAKey(p) | Keys() | Deduplicate()).ContainsInAnyOrder({"k"});
  p.Run();
}

}  // namespace
}  // namespace joist
