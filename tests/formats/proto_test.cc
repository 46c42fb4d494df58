#include <gmock/gmock.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

#include "formats/proto/proto_decoder.h"
#include "formats/proto/proto_encoder.h"
#include "support/random_rows.h"

namespace joist::formats {
namespace {

namespace pb = google::protobuf;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Messages of a descriptor, as libprotobuf itself reads and writes them.
class Library {
 public:
  explicit Library(const pb::DescriptorProto& row) {
    pb::FileDescriptorProto file;
    file.set_name("row.proto");
    *file.add_message_type() = row;
    const pb::FileDescriptor* built = pool_.BuildFile(file);
    if (built == nullptr) throw Error("libprotobuf refuses the descriptor");
    message_.reset(factory_.GetPrototype(built->message_type(0))->New());
  }

  std::string ToText(const std::string& bytes) {
    EXPECT_TRUE(message_->ParseFromString(bytes));
    pb::TextFormat::Printer printer;
    printer.SetSingleLineMode(true);
    std::string text;
    EXPECT_TRUE(printer.PrintToString(*message_, &text));
    return text;
  }

  std::string FromText(const std::string& text) {
    EXPECT_TRUE(pb::TextFormat::ParseFromString(text, message_.get()));
    return message_->SerializeAsString();
  }

 private:
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
  std::unique_ptr<pb::Message> message_;
};

// Decodes a message whose one field, `v`, is as declared, into a column of `type`.
std::string Decode(const std::string& type, const std::string& declaration,
                   const std::string& row) {
  pb::DescriptorProto descriptor;
  EXPECT_TRUE(pb::TextFormat::ParseFromString(R"(name: "Row"
      enum_type { name: "Tier" value { name: "GOLD" number: 7 } }
      nested_type { name: "google_protobuf_Timestamp"
                    field { name: "seconds" number: 1 type: TYPE_INT64 }
                    field { name: "nanos" number: 2 type: TYPE_INT32 } }
      nested_type { name: "Int64Value" field { name: "value" number: 1 type: TYPE_INT64 } }
      nested_type { name: "Pair" field { name: "start" number: 9 type: TYPE_STRING }
                                 field { name: "END" number: 4 type: TYPE_INT32 } }
      field { name: "v" number: 3 )" + declaration +
                                                  "}",
                                              &descriptor));
  RowBatchBuilder rows(Share(Schema::Parse(type.find(':') == 1 ? type : "v:" + type)));
  const auto error =
      ProtoDecoder(descriptor, rows.schema()).Append(Library(descriptor).FromText(row), rows);
  if (error) return "!" + error->field;
  std::string json;
  AppendJsonValue(rows.Finish().column(0), 0, json);
  return json;
}

TEST(Proto, WritesTheEncodingsThatBigQueryDocuments) {
  const RowBatch rows =
      test::MakeRows("n:NUMERIC,dt:DATETIME,d:DATE,zero:INT64,no:BOOL,s:STRING,unset:STRING",
                     {{"1.5", "2024-01-02 03:04:05.000006", "1969-12-31", "0", "false", "", {}}});
  std::string bytes;
  AppendProtoRow(rows, 0, bytes);
  EXPECT_EQ(Library(MakeDescriptor(*rows.schema())).ToText(bytes),
            R"(n: "\000/hY" dt: 142431024298590214 d: -1 zero: 0 no: false s: "" )");
}

TEST(Proto, RandomRowsSurviveLibprotobuf) {
  for (int seed = 0; seed < 100; ++seed) {
    test::RandomRows random(seed);
    const RowBatch rows = random.MakeBatch(random.MakeSchema(), 15);
    const pb::DescriptorProto descriptor = MakeDescriptor(*rows.schema());
    Library library(descriptor);
    const ProtoDecoder decoder(descriptor, rows.schema());
    RowBatchBuilder decoded(rows.schema());
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      std::string bytes;
      AppendProtoRow(rows, row, bytes);
      ASSERT_EQ(library.FromText(library.ToText(bytes)), bytes) << seed;
      ASSERT_TRUE(decoder.Append(bytes + '\x0A', decoded));  // cut short, so it leaves no trace
      const auto error = decoder.Append(bytes, decoded);
      ASSERT_FALSE(error) << error->field << ": " << error->message;
    }
    ASSERT_TRUE(test::SameRows(decoded.Finish(), rows)) << seed;
  }
}

TEST(Proto, TakesOtherClientsTypes) {
  const std::string instant = "type: TYPE_MESSAGE type_name: 'google_protobuf_Timestamp'";
  const std::string pair = "type: TYPE_MESSAGE type_name: '.Row.Pair'";
  EXPECT_EQ(Decode("INT64", "type: TYPE_INT32", "v: -5"), "-5");
  EXPECT_EQ(Decode("INT64", "type: TYPE_INT64 default_value: '0'", ""), "0");
  EXPECT_EQ(Decode("INT64", "type: TYPE_MESSAGE type_name: 'Int64Value'", "v {}"), "0");
  EXPECT_EQ(Decode("STRING", "type: TYPE_ENUM type_name: 'Tier'", "v: GOLD"), "\"GOLD\"");
  EXPECT_EQ(Decode("NUMERIC", "type: TYPE_DOUBLE", "v: 4.1"), "\"4.1\"");
  EXPECT_EQ(Decode("TIME", "type: TYPE_STRING", "v: '1:02:03'"), "\"01:02:03\"");
  EXPECT_EQ(Decode("TIMESTAMP", instant, "v { seconds: 1 nanos: 2000 }"),
            "\"1970-01-01 00:00:01.000002 UTC\"");
  EXPECT_EQ(
      Decode("ARRAY<FLOAT64>", "type: TYPE_FLOAT label: LABEL_REPEATED options { packed: true }",
             "v: [0.5, 2]"),
      "[0.5,2.0]");
  EXPECT_EQ(Decode("RANGE<DATE>", pair, "v { END: 1 }"), R"({"start":null,"end":"1970-01-02"})");

  EXPECT_EQ(Decode("RANGE<DATE>", pair, "v { start: '1999-01-01' END: 1 }"), "!v");
  EXPECT_EQ(Decode("RANGE<DATE>", pair, "v { start: 'soon' }"), "!v.start");
  EXPECT_EQ(Decode("TIMESTAMP", instant, "v { nanos: 1 }"), "!v");
  EXPECT_EQ(Decode("DATE", "type: TYPE_INT64", "v: 4294967296"), "!v");
  EXPECT_EQ(Decode("DATETIME", "type: TYPE_INT64", "v: 1"), "!v");
  EXPECT_EQ(Decode("INT64 NOT NULL", "type: TYPE_INT64", ""), "!v");
}

TEST(Proto, RefusesADescriptorThatDoesNotSuitTheTable) {
  EXPECT_THAT([] { Decode("w:INT64", "type: TYPE_INT64", ""); },
              ThrowsMessage<ExtraProtoField>(HasSubstr("no field v")));
  EXPECT_THAT([] { Decode("INT64", "type: TYPE_DOUBLE", ""); },
              ThrowsMessage<Error>(HasSubstr("INT64 does not take TYPE_DOUBLE")));
  EXPECT_THAT([] { Decode("ARRAY<INT64>", "type: TYPE_INT64", ""); },
              ThrowsMessage<Error>(HasSubstr("repeated")));
}

}  // namespace
}  // namespace joist::formats
