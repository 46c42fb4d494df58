#include <cmath>

#include "conformance/conformance.h"

namespace joist {
namespace {

struct Longest {
  static std::string Create() { return ""; }
  static void Add(std::string& longest, const std::string& word) {
    if (word.size() > longest.size()) longest = word;
  }
  static void Merge(std::string& longest, const std::string& other) { Add(longest, other); }
  static std::size_t Extract(const std::string& longest) { return longest.size(); }
};

TEST(Combine, BuiltInAndOwnFunctions) {
  TestPipeline p;
  const auto numbers = p | Create({3, 1, 4, 1, 5});
  PAssert(Flatten(numbers | CombineGlobally(Min()), numbers | CombineGlobally(Max())))
      .ContainsInAnyOrder({1, 5});
  PAssert(numbers | CombineGlobally(Mean())).ContainsInAnyOrder({2.8});
  PAssert(numbers | CombineGlobally(Top(2))).ContainsInAnyOrder({{5, 4}});
  PAssert(numbers | CombineGlobally(Top(3, std::greater()))).ContainsInAnyOrder({{1, 1, 3}});
  PAssert(numbers | Distinct()).ContainsInAnyOrder({1, 3, 4, 5});
  PAssert(p | Create({"a", "ccc"}) | CombineGlobally(Longest())).ContainsInAnyOrder({3});
  PAssert(p | Create({1.0, std::nan(""), 2.0}) | CombineGlobally(Min()))
      .Satisfies([](const std::vector<double>& least) { return std::isnan(least.at(0)); });
  p.Run();
}

TEST(Combine, ASumFailsRatherThanWraps) {
  TestPipeline p;
  p | Create<std::int64_t>({INT64_MAX, 1}) | CombineGlobally(Sum());
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("overflowed"));
}

TEST(Combine, LatestGoesByTimestamp) {
  TestPipeline p;
  PAssert(Timed(p, {{"a", 3}, {"a", 9}, {"a", 5}, {"b", 1}}) | LatestPerKey())
      .ContainsInAnyOrder({{"a", 9}, {"b", 1}});
  p.Run();
}

TEST(Combine, FanoutDoesNotCountAccumulatedPanesTwice) {
  TestPipeline p;
  const auto stream = TestStream<Pair>()
                          .AddTimestamped(Events({1, 2}))
                          .AddTimestamped(Events({4}))
                          .AdvanceWatermarkToInfinity();
  const auto sums = p | stream |
                    WindowInto({.trigger = AfterWatermark().WithEarlyFirings(AfterCount(1)),
                                .accumulation = Accumulation::kAccumulating}) |
                    CombinePerKeyWithFanout(Sum(), 4);
  PAssert(sums).InFinalPane(Window()).ContainsInAnyOrder({{"k", 7}});
  p.Run();
}

TEST(Combine, SketchesStayWithinTheirBounds) {
  TestPipeline p;
  const auto numbers = p | GenerateSequence({.to = 50'000});
  const auto distinct = CombineGlobally(ApproximateDistinct());
  PAssert(numbers | Map([](std::int64_t n) { return n % 2000; }) | distinct)
      .ContainsInAnyOrder({2000});
  PAssert(numbers | distinct).Satisfies([](const auto& count) {
    return std::abs(count.at(0) - 50'000) < 1500;
  });

  const auto quartiles = CombineGlobally(ApproximateQuantiles(5));
  PAssert(p | GenerateSequence({.to = 101}) | quartiles).ContainsInAnyOrder({{0, 25, 50, 75, 100}});
  PAssert(numbers | quartiles).Satisfies([](const auto& all) {
    const std::vector<std::int64_t>& found = all.at(0);
    return found[0] == 0 && std::abs(found[1] - 12'500) < 500 &&
           std::abs(found[2] - 25'000) < 500 && found[4] == 49'999;
  });

  PAssert(numbers | CombineGlobally(Sample(400))).Satisfies([](const auto& all) {
    const auto low = std::ranges::count_if(all.at(0), [](std::int64_t n) { return n < 25'000; });
    return all.at(0).size() == 400 && low > 120 && low < 280;  // eight standard deviations
  });
  p.Run();
}

}  // namespace
}  // namespace joist
