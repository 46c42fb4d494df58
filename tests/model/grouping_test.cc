#include <gmock/gmock.h>

#include <map>
#include <random>

#include "joist/joist.h"
#include "support/collect.h"

namespace joist {
namespace {

using testing::Collect;
using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::RunAndCollect;
using ::testing::UnorderedElementsAre;

struct Key {
  std::string name;
  std::optional<int> shard;
  auto operator<=>(const Key&) const = default;
};

// Small limits take every path out of memory: spilled batches, a second cut, paged giant keys.
TEST(Grouping, MatchesAMapUnderAnyThreadsAndMemory) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const unsigned distinct = seed % 2 == 0 ? 50 : 20'000;
    std::vector<KV<Key, std::int64_t>> pairs;
    std::map<Key, std::vector<std::int64_t>> groups;
    for (std::int64_t i = 0; i < 40'000; ++i) {
      const unsigned id = random() % 2 == 0 ? 0 : random() % distinct;
      Key key{std::string(id % 30, 'k'), id % 7 == 0 ? std::nullopt : std::optional<int>(id)};
      groups[key].push_back(i);
      pairs.push_back({key, i});
    }

    Pipeline p(Options({"--threads=" + std::to_string(1 + seed % 3),
                        seed < 2 ? "--memory_limit=1GB" : "--memory_limit=1MB"}));
    const auto input = p | Create(pairs);
    const auto grouped = Collect(input | GroupByKey() | Map([](const auto& group) {
                                   return KV{group.key, group.value.ToVector()};
                                 }));
    const auto largest = RunAndCollect(
        input | CombinePerKey([](std::int64_t a, std::int64_t b) { return std::max(a, b); }));

    ASSERT_EQ(grouped->size(), groups.size());
    ASSERT_EQ(largest.size(), groups.size());
    for (const auto& [key, value] : largest) EXPECT_EQ(value, groups.at(key).back());
    for (auto& [key, values] : *grouped) {
      std::ranges::sort(values);
      EXPECT_EQ(values, groups.extract(key).mapped());
    }
  }
}

TEST(Combine, CountsStringsOfEveryLength) {
  std::vector<std::string> words;
  for (std::size_t size = 0; size < 40; ++size)
    words.insert(words.end(), size + 1, std::string(size, '\0'));
  Pipeline p;
  const auto counts = RunAndCollect(p | Create(words) | CountPerElement());
  EXPECT_EQ(counts.size(), 40);
  for (const auto& [word, count] : counts) EXPECT_EQ(count, word.size() + 1);
}

TEST(Combine, StaysRightWhenKeysHardlyRepeat) {
  Pipeline p;
  const auto counts = p | Impulse() | FlatMap([](Unit, Output<int>& out) {
                        for (int i = 0; i < 600'000; ++i) out.Emit(i % 300'000);
                      }) |
                      CountPerElement() | Map(&KV<int, std::int64_t>::value) | CountPerElement();
  EXPECT_THAT(RunAndCollect(counts), ElementsAre(KV<std::int64_t, std::int64_t>{2, 300'000}));
}

TEST(Combine, EmptyInputHasAResultOnlyIfTheFunctionDoes) {
  Pipeline p;
  const auto nothing = p | Create(std::vector<int>());
  const auto sum = Collect(nothing | CombineGlobally(std::plus<int>()));
  EXPECT_THAT(RunAndCollect(nothing | CombineGlobally(Count())), ElementsAre(0));
  EXPECT_THAT(*sum, ElementsAre());
}

TEST(SideInputs, MayComeFromTheMainInput) {
  Pipeline p(Options({"--memory_limit=1MB"}));
  const auto numbers = p | Impulse() | FlatMap([](Unit, Output<int>& out) {
                         for (int i = 0; i < 300'000; ++i) out.Emit(i);
                       });
  const auto count = numbers | CombineGlobally(Count()) | AsSingleton();
  const auto last =
      numbers | Filter([](int number, std::int64_t size) { return number == size - 1; }, count);
  EXPECT_THAT(RunAndCollect(last), ElementsAre(299'999));
}

TEST(SideInputs, HaveEveryShapeInMemoryAndBeyond) {
  for (const char* limit : {"--memory_limit=1GB", "--memory_limit=1MB"}) {
    Pipeline p(Options({limit}));
    const auto pairs = p | Impulse() | FlatMap([](Unit, Output<KV<int, std::string>>& out) {
                         for (int i = 0; i < 30'000; ++i) out.Emit({i, std::to_string(i)});
                       });
    const auto halves = pairs | Map([](const auto& pair) { return KV{pair.key / 2, pair.value}; });
    const auto described =
        p | Create({7, -1}) |
        Map(
            [](int key, const auto& map, const auto& multimap, const auto& all, const auto& list,
               int fallback) {
              return map.Find(key).value_or("none") + " " +
                     std::to_string(multimap.Find(key).size()) + " " +
                     std::to_string(std::distance(all.begin(), all.end()) + list.size() + fallback);
            },
            pairs | AsMap(), halves | AsMultimap(), pairs | AsIterable(), pairs | AsList(),
            p | Create(std::vector<int>()) | AsSingleton(5));
    EXPECT_THAT(RunAndCollect(described), UnorderedElementsAre("7 2 60005", "none 0 60005"));
  }
}

TEST(SideInputs, ASingletonHasOneElement) {
  Pipeline p;
  const auto numbers = p | Create({1, 2});
  numbers | Map([](int a, int b) { return a + b; }, numbers | AsSingleton());
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("has 2 elements"));
}

}  // namespace
}  // namespace joist
