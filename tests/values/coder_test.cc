#include "joist/values/coder.h"

#include <gtest/gtest.h>

#include <map>
#include <unordered_set>

#include "joist/values/error.h"

namespace joist {
namespace {

using namespace std::string_literals;

template <class T>
std::string Encoded(const T& value) {
  Encoder out;
  Encode(value, out);
  return std::string(out.view());
}

struct Tree {
  std::variant<int, std::string> label;
  std::map<std::string, std::tuple<float, bool>> weights;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};

struct HoldsPointer {
  const char* text;
};

static_assert(!Codable<HoldsPointer> && !Codable<std::string_view>);
static_assert(Codable<std::unordered_set<int>> && !Groupable<std::unordered_set<int>>);

TEST(Coder, NestsAsBeamDoes) {
  EXPECT_EQ(Encoded(300), "\xAC\x02");
  EXPECT_EQ(Encoded(-1), std::string(9, '\xFF') + "\x01");
  EXPECT_EQ(Encoded(1.0), "\x3F\xF0\0\0\0\0\0\0"s);
  EXPECT_EQ(Encoded(std::pair("ab"s, std::optional(true))),
            "\x02"
            "ab\x01\x01");
  EXPECT_EQ(Encoded(std::vector{7}), "\0\0\0\x01\x07"s);
}

TEST(Coder, RoundTripsAnyShapeAndNoticesAnEarlyEnd) {
  const Tree tree{"root", {{"w", {0.1F, true}}}, {{-5}, {"leaf"}}};
  const std::string bytes = Encoded(tree);
  Decoder in(bytes);
  EXPECT_EQ(Decode<Tree>(in), tree);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    Decoder cut({bytes.data(), size});
    EXPECT_THROW(Decode<Tree>(cut), Error);
  }
}

}  // namespace
}  // namespace joist
