#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <atomic>

#include "joist/joist.h"
#include "joist/library.h"
#include "joist/testing/test_pipeline.h"
#include "support/errors.h"

namespace joist {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using testing::ErrorOf;
using ::testing::HasSubstr;

struct Forgetful {
  int kept;
  int lost;
};

}  // namespace

template <>
struct Coder<Forgetful> {
  static void Encode(const Forgetful& value, Encoder& out) { joist::Encode(value.kept, out); }
  static Forgetful Decode(Decoder& in) { return {joist::Decode<int>(in), 0}; }
};

namespace {

TEST(PAssert, AFalseOneNamesItsLineAndTheDifference) {
  TestPipeline p;
  PAssert(p | Create({1, 1, 2})).ContainsInAnyOrder({1, 2, 3});
  EXPECT_THAT(ErrorOf([&] { p.Run(); }),
              AllOf(HasSubstr("kit_test.cc:"), HasSubstr("missing 3; unexpected 1")));
}

TEST(PAssert, RunsOnAnEmptyCollection) {
  TestPipeline p;
  PAssert(p | Create(std::vector<int>())).Satisfies([](const auto& all) { return !all.empty(); });
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("does not hold for []"));
}

TEST(PAssert, OneThatNeverRanFails) {
  EXPECT_NONFATAL_FAILURE(
      {
        TestPipeline p;
        PAssert(p | Create({1})).IsEmpty();
      },
      "never run");

  TestPipeline p;
  const PAssert unfinished(p | Create({1}));
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("checks nothing"));
}

TEST(Checking, ExposesALossyCoderAndAnEffectThatRepeats) {
  for (const bool checking : {false, true}) {
    std::atomic<int> effects = 0;
    TestPipeline p({checking ? "--checking=true" : "--checking=false"});
    PAssert(p | Create({Forgetful{1, 2}}) | Map([&](const Forgetful& value) {
              ++effects;
              return value.lost;
            }))
        .ContainsInAnyOrder({checking ? 0 : 2});
    p.Run();
    EXPECT_EQ(effects, checking ? 2 : 1);
  }
}

TEST(Stall, AScriptThatDoesNotEndIsNamed) {
  TestPipeline p;
  p | Named("Clicks", TestStream<int>().AdvanceWatermarkTo(AtMillis(5))) | Reshuffle();
  EXPECT_THAT(ErrorOf([&] { p.Run(); }),
              HasSubstr("step Clicks holds the watermark at 1970-01-01T00:00:00.005Z"));
}

struct ForgetsItsWatermark {
  static bool IsUnbounded() { return true; }
  static OffsetRange InitialRestriction(Unit /*impulse*/) { return {0, OffsetRange::kEndless}; }
  static Continuation Process(Unit /*impulse*/, Tracker<OffsetRange>& tracker, Output<int>& out) {
    if (tracker.TryClaim(tracker.restriction().begin)) out.EmitAt(1, AtMillis(0));
    return Continuation::Resume(5ms);
  }
};

TEST(Stall, ASourceWhoseWatermarkStandsStillIsNamed) {
  Pipeline p(Options({"--stall_timeout=20ms"}));
  p | Impulse() | ParDo(ForgetsItsWatermark()) | WindowInto(FixedWindows(1s)) |
      CombineGlobally(Sum());
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("step ForgetsItsWatermark holds the watermark"));
}

TEST(Snapshot, CarriesSourcePositionsAndWindowsToAnotherRun) {
  std::shared_ptr<const Snapshot> snapshot;
  int runs = 0;
  do {
    TestPipeline p;
    const auto numbers =
        p | GenerateSequence({.to = 5, .rate = 50}) | WindowInto(FixedWindows(24h * 365'000));
    PAssert(numbers | CombineGlobally(Sum())).ContainsInAnyOrder({10});
    int rounds = 0;
    const RunResult result =
        p.Run({.should_suspend = [&] { return ++rounds == (runs == 0 ? 1 : 2); },
               .resume_from = snapshot});
    snapshot = result.snapshot;
    ++runs;
  } while (snapshot);
  EXPECT_GT(runs, 1);
}

}  // namespace
}  // namespace joist
