#include "formats/csv/csv_writer.h"

#include <gmock/gmock.h>

#include "support/rows.h"

namespace joist::formats {
namespace {

TEST(CsvWriter, TellsNullFromEmptyAndQuotesWhatNeedsIt) {
  const RowBatch rows = test::MakeRows(
      "`a,b`:STRING,r:RANGE<DATE>,b:BYTES",
      {{"red, \"big\"\nbox", "[2024-01-01,NULL)", "/wAQ"}, {"", {}, ""}, {{}, {}, {}}});
  const CsvWriter writer(*rows.schema());
  std::string csv = writer.header();
  writer.Append(rows, csv);
  EXPECT_EQ(csv,
            "\"a,b\",r,b\n\"red, \"\"big\"\"\nbox\",\"[2024-01-01, UNBOUNDED)\",/wAQ\n"
            "\"\",,\"\"\n,\"\",\n");
}

TEST(CsvWriter, RefusesNestedFieldsByName) {
  EXPECT_THAT([] { CsvWriter(Schema::Parse("id:INT64,tags:ARRAY<STRING>")); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("field tags")));
}

}  // namespace
}  // namespace joist::formats
