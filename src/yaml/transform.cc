#include "yaml/transform.h"

namespace joist::yaml {

const TransformType& FindTransformType(const Spec& name) {
  using enum TransformType::Inputs;
  static const std::vector<TransformType> kTypes = {
      {"Combine", kOne, {"group_by", "combine", "language"}, ExpandCombine},
      {"Create", kNone, {"elements"}, ExpandCreate},
      {"Filter", kOne, {"keep", "language"}, ExpandFilter},
      {"Flatten", kSeveral, {}, ExpandFlatten},
      {"LogForTesting", kOne, {"level", "prefix"}, ExpandLogForTesting},
      {"MapToFields", kOne, {"fields", "append", "drop", "language"}, ExpandMapToFields},
      {"ReadFromBigQuery",
       kNone,
       {"table", "query", "fields", "row_restriction"},
       ExpandReadFromBigQuery},
      {"ReadFromCsv", kNone, {"path", "schema", "delimiter", "null_marker"}, ExpandReadFromCsv},
      {"ReadFromJson", kNone, {"path", "schema"}, ExpandReadFromJson},
      {"ReadFromParquet", kNone, {"path"}, ExpandReadFromParquet},
      {"ReadFromText", kNone, {"path"}, ExpandReadFromText},
      {"WriteToBigQuery",
       kOne,
       {"table", "schema", "method", "create_disposition", "write_disposition", "error_handling"},
       ExpandWriteToBigQuery},
      {"WriteToCsv", kOne, {"path", "delimiter"}, ExpandWriteToCsv},
      {"WriteToJson", kOne, {"path"}, ExpandWriteToJson},
      {"WriteToParquet", kOne, {"path"}, ExpandWriteToParquet},
      {"WriteToText", kOne, {"path"}, ExpandWriteToText},
  };
  std::vector<std::string> names;
  for (const TransformType& type : kTypes) {
    if (type.name == name.Text()) return type;
    names.push_back(type.name);
  }
  name.FailAsUnknown("transform type", names);
}

}  // namespace joist::yaml
