#include <gmock/gmock.h>

#include "joist/joist.h"
#include "support/collect.h"

namespace joist {
namespace {

using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::RunAndCollect;

struct Place {
  std::string city;
  std::optional<double> height;
  bool operator==(const Place&) const = default;
};

struct Everything {
  bool flag;
  int small;
  std::optional<std::int64_t> absent;
  Numeric price;
  BigNumeric huge;
  Bytes blob;
  Date day;
  Time time;
  DateTime local;
  Timestamp at;
  Interval span;
  Json doc;
  Geography point;
  Range<Date> stay;
  std::optional<Place> home;
  std::vector<Place> visits;
  bool operator==(const Everything&) const = default;
};

struct Renamed {
  std::int64_t id;
};

}  // namespace

template <>
inline constexpr auto kColumnNames<Renamed> = std::array{"order id"};

namespace {

Everything Sample() {
  return {true,
          -3,
          std::nullopt,
          Parse<Numeric>("1.5"),
          Parse<BigNumeric>("-1e30"),
          {"\xFF"},
          {-1},
          {5},
          {6},
          {7},
          {14, -2, 1},
          {R"({"a":1})"},
          {"POINT(1 2)"},
          {Date{1}, std::nullopt},
          std::nullopt,
          {{"Oslo", 23.0}, {"", std::nullopt}}};
}

TEST(Rows, AStructHasASchema) {
  EXPECT_EQ(*SchemaOf<Place>(), Schema::Parse("city:STRING NOT NULL,height:FLOAT64"));
  EXPECT_EQ(SchemaOf<Renamed>()->fields[0].name, "order id");
}

TEST(Rows, EveryTypeSurvivesColumnsAndCoders) {
  Pipeline p;
  const auto recoded = Map([](const Row& row) {
    Encoder out;
    Encode(row, out);
    Decoder in(out.view());
    return Decode<Row>(in);
  });
  EXPECT_THAT(RunAndCollect(p | Create({Sample()}) | ToRows() | recoded | FromRows<Everything>()),
              ElementsAre(Sample()));

  Encoder out;
  Encode(Sample(), out);
  Decoder in(out.view());
  EXPECT_EQ(Decode<Everything>(in), Sample());
  EXPECT_TRUE(in.done());
}

TEST(Rows, AreFilteredAndReadByName) {
  Pipeline p;
  const auto cities =
      p | Create<Place>({{"Oslo", 23.0}, {"Bern", std::nullopt}}) | ToRows() |
      Filter([](const Row& row) { return !row.Get<std::optional<double>>("HEIGHT"); }) |
      Map([](const Row& row) { return row.Get<std::string>("city"); });
  EXPECT_THAT(RunAndCollect(cities), ElementsAre("Bern"));
}

struct Height {
  double height;
};

TEST(Rows, ANullNeedsAnOptional) {
  Pipeline p;
  p | Create<Place>({{"Bern", std::nullopt}}) | ToRows() | FromRows<Height>();
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("field height"));
}

TEST(Rows, AValueOutsideItsTypeFails) {
  Pipeline p;
  p | Create<Place>({{"\xFF", 1.0}}) | ToRows();
  EXPECT_THAT(ErrorOf([&] { p.Run(); }), HasSubstr("field city"));
}

}  // namespace
}  // namespace joist
