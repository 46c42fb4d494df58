#include "formats/csv/csv_writer.h"

#include <gmock/gmock.h>

#include "joist/values/error.h"

namespace joist::formats {
namespace {

TEST(CsvWriter, RefusesNestedFieldsByName) {
  EXPECT_THAT([] { CsvWriter(Schema::Parse("id:INT64,tags:ARRAY<STRING>")); },
              testing::ThrowsMessage<UsageError>(testing::HasSubstr("field tags")));
}

}  // namespace
}  // namespace joist::formats
