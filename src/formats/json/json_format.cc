#include "formats/json/json_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <utility>

#include "formats/json/json_parser.h"
#include "joist/values/error.h"
#include "values/scalar_text.h"

namespace joist::formats {
namespace {

class JsonDialect final : public Dialect {
 public:
  explicit JsonDialect(std::size_t preamble_bytes) : preamble_bytes_(preamble_bytes) {}

  RecordLayout records() const override { return {.preamble_bytes = preamble_bytes_}; }

  std::unique_ptr<ChunkParser> MakeParser(SchemaPtr schema, OtherColumns others) const override {
    return MakeJsonParser(std::move(schema), others);
  }

  Shape Survey(const Chunk& chunk) const override { return SurveyJson(chunk); }

 private:
  std::size_t preamble_bytes_;
};

// Otherwise every line would fail by itself, and hide the one cause.
void RefuseOtherLayouts(std::string_view text, const std::string& file) {
  text = absl::StripAsciiWhitespace(text);
  const std::string_view first = absl::StripAsciiWhitespace(text.substr(0, text.find('\n')));
  const std::string_view rest = absl::StripAsciiWhitespace(text.substr(first.size()));
  const bool is_line = !rest.empty() && CheckJson(first) == nullptr;
  if (first.starts_with('[') && !is_line) {
    throw Error(file +
                ": the file is one JSON array, not JSON lines with an object on each line; "
                "`jq -c '.[]'` converts it");
  }
  if (!is_line && absl::StrContains(first, "}\r{")) {
    throw Error(file + ": the lines end in carriage returns; JSON lines end in LF or CRLF");
  }
  if (first.starts_with('{') && !is_line && (rest.starts_with('"') || first.ends_with('['))) {
    throw Error(file +
                ": the file is pretty-printed JSON, not JSON lines with an object on each line; "
                "`jq -c .` converts it");
  }
}

}  // namespace

std::unique_ptr<Dialect> JsonFormat::Settle(const FileHead& head, const Schema*) const {
  const std::size_t preamble_bytes = MeasureByteOrderMark(head);
  RefuseOtherLayouts(head.text.substr(preamble_bytes), head.file);
  return std::make_unique<JsonDialect>(preamble_bytes);
}

}  // namespace joist::formats
