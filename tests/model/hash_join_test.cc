#include <gmock/gmock.h>

#include <map>
#include <random>

#include "joist/joist.h"
#include "joist/model/library/elements.h"
#include "joist/model/library/joins.h"
#include "support/collect.h"

namespace joist {
namespace {

using Pairs = std::vector<KV<std::string, int>>;
using JoinedPair = KV<std::string, Joined<std::optional<int>, std::optional<int>>>;

Pairs RandomPairs(std::mt19937& random, int count, unsigned distinct) {
  Pairs pairs;
  for (int i = 0; i < count; ++i) {
    const unsigned id = random() % distinct;
    pairs.push_back({std::string(id % 20, 'k') + std::to_string(id), i});
  }
  return pairs;
}

std::vector<JoinedPair> SlowFullJoin(const Pairs& left, const Pairs& right) {
  std::map<std::string, std::array<std::vector<std::optional<int>>, 2>> groups;
  for (const auto& [key, value] : left) groups[key][0].emplace_back(value);
  for (const auto& [key, value] : right) groups[key][1].emplace_back(value);
  std::vector<JoinedPair> joined;
  for (auto& [key, sides] : groups) {
    for (auto& side : sides) side.resize(std::max<std::size_t>(side.size(), 1));
    for (const auto& a : sides[0]) {
      for (const auto& b : sides[1]) joined.push_back({key, {a, b}});
    }
  }
  return joined;
}

template <class T>
auto CollectJoined(PCollection<T> joined) {
  return testing::Collect(joined | Map([](const T& pair) {
                            return JoinedPair{pair.key, {pair.value.left, pair.value.right}};
                          }));
}

// With 1 MB the larger inputs overflow part of the way through, and are shuffled after all.
TEST(HashJoin, MatchesNestedLoopsUnderAnyThreadsAndMemory) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const unsigned distinct = std::array{300U, 5000U, 1'000'000U}[seed % 3];
    const Pairs left = RandomPairs(random, seed == 0 ? 0 : 3000, distinct);
    const Pairs right = seed == 1 ? Pairs() : RandomPairs(random, 2500, distinct);

    Pipeline p(Options(
        {"--threads=" + std::to_string(1 + seed % 4),
         std::array{"--memory_limit=1GB", "--memory_limit=8MB", "--memory_limit=1MB"}[seed / 4]}));
    const auto lefts = p | Create(left);
    const auto rights = p | Create(right);
    const auto inner = CollectJoined(InnerJoin(lefts, rights));
    const auto keeps_left = CollectJoined(LeftJoin(lefts, rights));
    const auto keeps_right = CollectJoined(RightJoin(lefts, rights));
    const auto with_itself = CollectJoined(InnerJoin(lefts, lefts));
    p.Run();

    const auto check = [](std::vector<JoinedPair> actual, std::vector<JoinedPair> expected,
                          bool needs_left, bool needs_right) {
      std::erase_if(expected, [&](const JoinedPair& pair) {
        return (needs_left && !pair.value.left) || (needs_right && !pair.value.right);
      });
      std::ranges::sort(actual);
      EXPECT_TRUE(actual == expected) << actual.size() << " pairs, not " << expected.size();
    };
    check(*inner, SlowFullJoin(left, right), true, true);
    check(*keeps_left, SlowFullJoin(left, right), true, false);
    check(*keeps_right, SlowFullJoin(left, right), false, true);
    check(*with_itself, SlowFullJoin(left, left), true, true);
  }
}

TEST(FullJoin, PairsAGroupWhoseSmallerSideTakesSeveralBlocks) {
  const auto side = [](int count) {
    std::vector<KV<int, std::string>> pairs{{count, "alone"}};
    for (int i = 0; i < count; ++i) pairs.push_back({0, std::string(400'000, 'a' + i)});
    return pairs;
  };
  for (const auto [lefts, rights] : {std::pair(7, 9), std::pair(9, 7)}) {
    Pipeline p(Options({"--memory_limit=1MB"}));
    auto initials = testing::RunAndCollect(
        FullJoin(p | Create(side(lefts)), p | Create(side(rights))) | Values() |
        Map([](const auto& pair) {
          return std::string{pair.left.value_or("-")[0], pair.right.value_or("-")[0]};
        }));
    std::vector<std::string> expected{"a-", "-a"};
    for (int i = 0; i < lefts * rights; ++i) {
      expected.push_back(
          {static_cast<char>('a' + i / rights), static_cast<char>('a' + i % rights)});
    }
    std::ranges::sort(expected);
    std::ranges::sort(initials);
    EXPECT_EQ(initials, expected);
  }
}

TEST(HashJoin, StampsItsResultsAsAGroupingDoes) {
  Pipeline p;
  const auto ones = p | Create(Pairs{{"one", 1}}) |
                    WithTimestamps([](const KV<std::string, int>&) { return AtMillis(5); });
  const auto grouped = testing::Collect(FullJoin(ones, ones) | Keys() | Reify());
  const auto found = testing::RunAndCollect(InnerJoin(ones, ones) | Keys() | Reify());
  ASSERT_EQ(grouped->size(), 1);
  EXPECT_TRUE(found == *grouped);
}

TEST(HashJoin, ShufflesNeitherInputIfOneFits) {
  const auto groups_with = [](const std::string& flag) {
    std::mt19937 random(1);
    Pipeline p(Options({flag}));
    const auto input = p | Create(RandomPairs(random, 5000, 5000));
    InnerJoin(input, input);
    for (const internal::Step& step : p.graph().steps) {
      if (step.kind != internal::Step::Kind::kGroupByKey) continue;
      using Groups = KV<std::string, Iterable<std::variant<int, int>>>;
      return testing::RunAndCollect(PCollection<Groups>(p, *step.outputs.front())).size();
    }
    throw Error("a join has no grouping");
  };
  EXPECT_EQ(groups_with("--memory_limit=1GB"), 0);
  EXPECT_GT(groups_with("--memory_limit=1MB"), 0);
}

}  // namespace
}  // namespace joist
