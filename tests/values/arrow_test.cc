#include <arrow/array/array_base.h>
#include <arrow/extension/uuid.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <gmock/gmock.h>

#include "support/random_rows.h"
#include "values/arrow_bridge.h"
#include "values/arrow_export.h"
#include "values/arrow_import.h"

namespace joist {
namespace {

using arrow::TimeUnit;

// The type, then the values that were kept, then a "!" for each that was not.
std::string Import(const std::shared_ptr<arrow::Array>& array) {
  const auto batch = arrow::RecordBatch::Make(arrow::schema({arrow::field("v", array->type())}),
                                              array->length(), {array});
  const RowBatch rows = ImportBatch(*batch, Share(ImportSchema(*batch->schema())));
  std::string text = DescribeType(rows.schema()->fields[0]);
  for (std::int64_t row = 0; row < rows.size(); ++row) {
    AppendJsonValue(rows.column(0), row, text += ' ');
  }
  return text + std::string(rows.rejected().size(), '!');
}

std::string Import(const std::shared_ptr<arrow::DataType>& type, const std::string& json) {
  return Import(Unwrap(arrow::json::ArrayFromJSONString(type, json)));
}

TEST(ArrowImport, WidensNumbers) {
  EXPECT_EQ(Import(arrow::int8(), "[-128, null]"), "INT64 -128 null");
  EXPECT_EQ(Import(arrow::uint64(), "[18446744073709551615]"), "NUMERIC \"18446744073709551615\"");
  EXPECT_EQ(Import(arrow::float32(), "[0.5]"), "FLOAT64 0.5");
  EXPECT_EQ(Import(arrow::decimal32(5, 2), R"(["-1.25"])"), "NUMERIC \"-1.25\"");
  EXPECT_EQ(Import(arrow::decimal128(38, 0), R"(["-5"])"), "BIGNUMERIC \"-5\"");
  EXPECT_EQ(Import(arrow::decimal256(50, 40), R"(["1.0000000000000000000000000000000000000000",
                                                 "1.0000000000000000000000000000000000000001"])"),
            "BIGNUMERIC \"1\"!");
}

TEST(ArrowImport, RejectsWhatMicrosecondsCannotHold) {
  EXPECT_EQ(Import(arrow::timestamp(TimeUnit::NANO, "Europe/Oslo"), "[1000, 1001]"),
            "TIMESTAMP \"1970-01-01 00:00:00.000001 UTC\"!");
  EXPECT_EQ(Import(arrow::timestamp(TimeUnit::SECOND), "[1, 9223372036854775807]"),
            "DATETIME \"1970-01-01T00:00:01\"!");
  EXPECT_EQ(Import(arrow::time32(TimeUnit::MILLI), "[1500]"), "TIME \"00:00:01.500000\"");
  EXPECT_EQ(Import(arrow::duration(TimeUnit::SECOND), "[-61]"), "INTERVAL \"0-0 0 -0:1:1\"");
}

TEST(ArrowImport, TakesEveryKindOfText) {
  EXPECT_EQ(Import(arrow::large_utf8(), R"(["a", ""])"), R"(STRING "a" "")");
  EXPECT_EQ(Import(arrow::utf8_view(), R"(["a", "longer than twelve"])"),
            R"(STRING "a" "longer than twelve")");
  EXPECT_EQ(Import(arrow::null(), "[null]"), "STRING null");
  EXPECT_EQ(Import(Unwrap(arrow::json::DictArrayFromJSONString(
                arrow::dictionary(arrow::int8(), arrow::utf8()), "[1, null]", R"(["a", "b"])"))),
            "STRING \"b\" null");
  const auto bytes = Unwrap(
      arrow::json::ArrayFromJSONString(arrow::fixed_size_binary(16), R"(["0123456789abcdef"])"));
  EXPECT_EQ(Import(arrow::ExtensionType::WrapArray(arrow::extension::uuid(), bytes)),
            "STRING \"30313233-3435-3637-3839-616263646566\"");
}

TEST(ArrowImport, ReshapesListsAndMaps) {
  EXPECT_EQ(Import(arrow::list(arrow::int64()), "[[1], null, [null]]"), "ARRAY<INT64> [1] []!");
  EXPECT_EQ(Import(arrow::large_list(arrow::list(arrow::int32())), "[[[1, 2], []]]"),
            R"(ARRAY<STRUCT<list ARRAY<INT64>>> [{"list":[1,2]},{"list":[]}])");
  EXPECT_EQ(Import(arrow::map(arrow::utf8(), arrow::int32()), R"([[["k", null]]])"),
            R"(ARRAY<STRUCT<key STRING NOT NULL, value INT64>> [{"key":"k","value":null}])");
  EXPECT_THAT([] { ImportField(*arrow::field("u", arrow::dense_union(arrow::FieldVector()))); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("field u")));
}

TEST(ArrowExport, RandomRowsSurviveTheWire) {
  for (int seed = 0; seed < 100; ++seed) {
    test::RandomRows random(seed);
    const RowBatch whole = random.MakeBatch(random.MakeSchema(), 20);
    const RowBatch rows(whole.schema(), whole.arrow()->Slice(seed % 3));
    const auto wire = ToWireBatch(rows, ToWireSchema(*rows.schema()));
    ASSERT_TRUE(wire->Validate().ok()) << wire->Validate().ToString();
    ASSERT_EQ(ImportSchema(*wire->schema()).ToString(), rows.schema()->ToString());
    ASSERT_TRUE(test::SameRows(ImportBatch(*wire, rows.schema()), rows)) << seed;
  }
}

}  // namespace
}  // namespace joist
