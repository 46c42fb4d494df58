#include "conformance/conformance.h"

namespace joist {
namespace {

struct Sale {
  std::optional<std::string> shop;
  std::int64_t second;
  double amount;
};

struct Shop {
  std::optional<std::string> shop;
  std::string city;
};

PCollection<Row> Sales(Pipeline& p) {
  return p | Create<Sale>({{"a", 1, 0.5}, {"a", 2, 2}, {"a", 11, 4}, {std::nullopt, 3, 8}}) |
         WithTimestamps([](const Sale& sale) { return At(static_cast<int>(sale.second)); }) |
         ToRows();
}

PAssert<std::string> AssertJson(PCollection<Row> rows) { return PAssert(rows | Map(&Row::ToJson)); }

TEST(Rows, SelectAndDropKeepTheirWindows) {
  TestPipeline p;
  AssertJson(Sales(p) | WindowInto(FixedWindows(10s)) | SelectFields({"AMOUNT", "second", "shop"}) |
             DropFields({"second"}))
      .InWindow(Between(10, 20))
      .ContainsInAnyOrder({R"({"amount":4.0,"shop":"a"})"});
  p.Run();
}

TEST(Rows, AggregateByGroupAndWindow) {
  TestPipeline p;
  const AggregateRows totals({.group_by = {"shop"},
                              .aggregations = {{"total", AggregateFn::kSum, "amount"},
                                               {"last", AggregateFn::kMax, "second"}}});
  AssertJson(Sales(p) | WindowInto(FixedWindows(10s)) | totals)
      .InWindow(Between(0, 10))
      .ContainsInAnyOrder(
          {R"({"shop":"a","total":2.5,"last":2})", R"({"shop":null,"total":8.0,"last":3})"});
  AssertJson(Sales(p) | WindowInto(Sessions(5s)) | totals)
      .InWindow(Between(1, 7))
      .ContainsInAnyOrder({R"({"shop":"a","total":2.5,"last":2})"});
  p.Run();
}

TEST(Rows, JoinsMatchNoNull) {
  TestPipeline p;
  const auto sales = Sales(p) |
                     Filter([](const Row& row) { return row.Get<double>("amount") > 3; }) |
                     SelectFields({"second", "shop"});
  const auto shops = p | Create<Shop>({{"a", "Oslo"}, {std::nullopt, "Bern"}}) | ToRows();
  const std::string matched = R"({"shop":"a","second":11,"city":"Oslo"})";
  const std::string left = R"({"shop":null,"second":3,"city":null})";
  const std::string right = R"({"shop":null,"second":null,"city":"Bern"})";
  AssertJson(JoinRows(sales, shops, {{"shop"}})).ContainsInAnyOrder({matched});
  AssertJson(JoinRows(sales, shops, {{"shop"}, JoinType::kLeft}))
      .ContainsInAnyOrder({matched, left});
  AssertJson(JoinRows(sales, shops, {{"shop"}, JoinType::kRight}))
      .ContainsInAnyOrder({matched, right});
  AssertJson(JoinRows(sales, shops, {{"shop"}, JoinType::kFull}))
      .ContainsInAnyOrder({matched, left, right});
  p.Run();
}

TEST(Rows, AMisspeltFieldIsNamedBeforeAnyRowFlows) {
  TestPipeline p;
  Sales(p) | SelectFields({"amuont"});
  EXPECT_EQ(ErrorOf([&] { p.Run(); }), R"(unknown field "amuont"; did you mean amount?)");
}

}  // namespace
}  // namespace joist
