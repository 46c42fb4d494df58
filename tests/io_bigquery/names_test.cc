#include <gtest/gtest.h>

#include "io/bigquery/client/table_reference.h"
#include "io/bigquery/read/local_query.h"
#include "joist/values/error.h"

namespace joist::bigquery {
namespace {

TEST(TableReference, ReadsEverySpelling) {
  const std::pair<const char*, TableReference> cases[] = {
      {"my-proj.Sales_EU.daily totals", {"my-proj", "Sales_EU", "daily totals"}},
      {"my-proj:ds.t-1", {"my-proj", "ds", "t-1"}},
      {"example.com:my-proj:ds.t", {"example.com:my-proj", "ds", "t"}},
      {"example.com:my-proj.ds.t", {"example.com:my-proj", "ds", "t"}},
      {"`local.ds.größe`", {"local", "ds", "größe"}},
      {"projects/my-proj/datasets/ds/tables/t", {"my-proj", "ds", "t"}},
      {"ds.t", {"", "ds", "t"}},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(TableReference::Parse(text), expected) << text;
    EXPECT_EQ(TableReference::Parse(expected.ToString()), expected) << text;
  }
}

TEST(TableReference, RefusesWhatIsNotOne) {
  for (const char* text :
       {"", "t", "p:t", ".t", "ds.", ":ds.t", "p:d-s.t", "p:ds.a/b", "p:ds.t?x=1", "..:ds.t",
        "p/q:ds.t", "p:ds.t$20240302", "p:ds.\xff", "p:ds.a\nb"}) {
    EXPECT_THROW(TableReference::Parse(text), UsageError) << text;
  }
  EXPECT_THROW(TableReference::Parse("ds." + std::string(1025, 't')), UsageError);
}

TEST(LocalQuery, IsOneThatNamesALocalTable) {
  for (const char* query : {"SELECT 1 FROM local.shop.orders", "select 1 from `local.shop.orders`",
                            "SELECT 1 FROM `local:shop.orders` o", "SELECT 1 FROM `local`.a.`b c`",
                            "SELECT 1 FROM (SELECT 1) JOIN local.a.b USING (x)"}) {
    EXPECT_TRUE(ReadsLocalTable(query)) << query;
  }
  for (const char* query :
       {"SELECT 1", "SELECT 1 FROM local.orders", "SELECT local.a.b FROM p.d.t AS local",
        "SELECT 'FROM local.a.b' -- FROM local.a.b", "SELECT 1 FROM `local-1.a.b`",
        "FROM local."}) {
    EXPECT_FALSE(ReadsLocalTable(query)) << query;
  }
}

}  // namespace
}  // namespace joist::bigquery
