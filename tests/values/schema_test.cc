#include "joist/values/schema.h"

#include <gmock/gmock.h>

#include <string>

#include "joist/values/error.h"

namespace joist {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void ExpectRefused(const std::string& text, const std::string& reason) {
  EXPECT_THAT([&] { Schema::Parse(text); }, ThrowsMessage<UsageError>(HasSubstr(reason))) << text;
}

TEST(Schema, ReadsEveryFormOfAType) {
  const Schema schema = Schema::Parse(
      " id : integer not null, tags:ARRAY<STRING(3)>, `a,b`:NUMERIC(5, 2), daily total:FLOAT,"
      "at:STRUCT<x FLOAT64, y:ARRAY<STRUCT<z:RANGE<DATE>>>>, plain, n:INT64:REPEATED");
  EXPECT_EQ(schema.ToString(),
            "id:INT64 NOT NULL,tags:ARRAY<STRING(3)>,`a,b`:NUMERIC(5,2),`daily total`:FLOAT64,"
            "at:STRUCT<x:FLOAT64,y:ARRAY<STRUCT<z:RANGE<DATE>>>>,plain:STRING,n:ARRAY<INT64>");
  EXPECT_EQ(Schema::Parse(schema.ToString()), schema);
  EXPECT_EQ(Schema::Parse(schema.ToJson()), schema);
  EXPECT_EQ(Schema::Parse(R"({"numRows":"0","schema":)" + schema.ToJson() + "}"), schema);
  EXPECT_EQ(DescribeType(schema.fields[4]), "STRUCT<x FLOAT64, y ARRAY<STRUCT<z RANGE<DATE>>>>");
}

TEST(Schema, KeepsWhatElseBigQueryKnowsOfAField) {
  const Schema schema = Schema::Parse(
      R"([{"name":"n","type":"NUMERIC","precision":"5","description":"d",
           "policyTags":{"names":["t"]}}])");
  EXPECT_EQ(schema.fields[0].precision, 5);
  EXPECT_EQ(schema.fields[0].description, "d");
  EXPECT_THAT(schema.ToJson(), HasSubstr(R"("policyTags":{"names":["t"]})"));
}

TEST(Schema, SaysWhatIsWrong) {
  ExpectRefused("", "expected a field name");
  ExpectRefused("a:INT65", "INT65");
  ExpectRefused("a:INT64,A:STRING", "appears twice");
  ExpectRefused("a:ARRAY<ARRAY<INT64>>", "ARRAY cannot hold an ARRAY");
  ExpectRefused("a:RANGE<INT64>", "DATE, DATETIME or TIMESTAMP");
  ExpectRefused("a:NUMERIC(40,2)", "precision");
  ExpectRefused("a:INT64(3)", "takes no parameters");
  ExpectRefused("a:STRUCT<b:INT64", "expected >");
  ExpectRefused(R"([{"name":"a","type":"RECORD"}])", "no members");
  ExpectRefused(R"([{"name":"a","type":"STRING","mode":"OFTEN"}])", "OFTEN");
  ExpectRefused(R"([{"name":7}])", "name");
  ExpectRefused("[{", "JSON");
}

TEST(Schema, RefusesWhatPassesTheLimits) {
  std::string deep, deep_json, wide = "c:BOOL";
  for (int i = 0; i < 100'000; ++i) deep += "a:STRUCT<", deep_json += R"([{"fields":)";
  for (int i = 0; i < 10'000; ++i) wide += ",c" + std::to_string(i);
  ExpectRefused(deep, "15 levels");
  ExpectRefused(deep_json, "15 levels");
  ExpectRefused(wide, "10000 columns");
}

}  // namespace
}  // namespace joist
