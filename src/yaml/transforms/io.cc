#include "joist/io/bigquery.h"
#include "joist/io/files.h"
#include "joist/model/elementwise.h"
#include "yaml/transform.h"

namespace joist::yaml {
namespace {

struct Line {
  std::string line;
};

std::string PathOf(const Application& use) { return use.config.Require("path").Text(); }

/// What `parse` makes of the text of a key, if the key is there.
template <class T>
std::optional<T> Parsed(const Spec& config, std::string_view key, T (*parse)(std::string_view)) {
  const Spec* value = config.Find(key);
  if (value == nullptr) return std::nullopt;
  return value->Blame([&] { return parse(value->Text()); });
}

struct LinesOfRows {
  void Process(const RowBatch& rows, Output<std::string>& out) const {
    const ColumnView& text = rows.column(0);
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      if (text.IsNull(row)) {
        throw Error(Describe({.error_message = "NULL cannot be written as a line",
                              .field = text.field().name,
                              .source = rows.SourceOf(row)}));
      }
      out.Emit(text.Text(row));
    }
  }
};

}  // namespace

Outputs ExpandReadFromCsv(const Application& use) {
  return {use.pipeline | ReadCsv({.path = PathOf(use),
                                  .schema = Parsed(use.config, "schema", Schema::Parse),
                                  .delimiter = use.config.TextOr("delimiter"),
                                  .null_marker = use.config.TextOr("null_marker")})};
}

Outputs ExpandReadFromJson(const Application& use) {
  return {use.pipeline |
          ReadJson({.path = PathOf(use), .schema = Parsed(use.config, "schema", Schema::Parse)})};
}

Outputs ExpandReadFromParquet(const Application& use) {
  return {use.pipeline | ReadParquet({.path = PathOf(use)})};
}

Outputs ExpandReadFromText(const Application& use) {
  return {use.pipeline | ReadText({.path = PathOf(use)}) |
          Map([](std::string_view text) { return Line{std::string(text)}; }) | ToRows()};
}

Outputs ExpandWriteToCsv(const Application& use) {
  use.input() | WriteCsv({.path = PathOf(use), .delimiter = use.config.TextOr("delimiter")});
  return {};
}

Outputs ExpandWriteToJson(const Application& use) {
  use.input() | WriteJson({.path = PathOf(use)});
  return {};
}

Outputs ExpandWriteToParquet(const Application& use) {
  use.input() | WriteParquet({.path = PathOf(use)});
  return {};
}

Outputs ExpandWriteToText(const Application& use) {
  use.pipeline.Plan([input = use.input(), where = use.config.Absent()] {
    const std::vector<Field>& fields = input.schema()->fields;
    if (fields.size() != 1 || DescribeType(fields.front()) != "STRING") {
      where.Fail("WriteToText needs one field, a STRING, not " + input.schema()->ToString());
    }
    return Unit();
  });
  use.input() | Named("Lines", ParDo(LinesOfRows())) | WriteText({.path = PathOf(use)});
  return {};
}

Outputs ExpandReadFromBigQuery(const Application& use) {
  bigquery::ReadOptions options{.table = use.config.TextOr("table"),
                                .query = use.config.TextOr("query"),
                                .row_restriction = use.config.TextOr("row_restriction")};
  if (const Spec* fields = use.config.Find("fields")) {
    std::vector<std::string> names;
    for (const Spec& name : fields->List()) names.push_back(name.Text());
    options.fields = std::move(names);
  }
  return {bigquery::Read(std::move(options)).Expand(use.pipeline)};
}

Outputs ExpandWriteToBigQuery(const Application& use) {
  using namespace bigquery;
  const Spec& config = use.config;
  const Write write({
      .table = config.Require("table").Text(),
      .schema = Parsed(config, "schema", Schema::Parse),
      .method = Parsed(config, "method", ParseMethod).value_or(Method::kFileLoads),
      .create_disposition = Parsed(config, "create_disposition", ParseCreateDisposition)
                                .value_or(CreateDisposition::kCreateIfNeeded),
      .write_disposition = Parsed(config, "write_disposition", ParseWriteDisposition)
                               .value_or(WriteDisposition::kWriteAppend),
  });
  const WriteResult result = write.Expand(use.input());
  const Spec* handling = config.Find("error_handling");
  if (handling == nullptr) return {};
  handling->AllowKeys({"output"});
  return {.tagged = {{handling->Require("output").Text(), result.failed_rows | ToRows()}}};
}

}  // namespace joist::yaml
