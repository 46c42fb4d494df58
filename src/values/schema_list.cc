// The `name:TYPE` spelling of a schema.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "joist/values/error.h"
#include "values/schema_syntax.h"

namespace joist {
namespace {

class FieldListParser {
 public:
  explicit FieldListParser(std::string_view text) : text_(text) {}

  std::vector<Field> ParseAll() {
    std::vector<Field> fields = ParseFields(0);
    SkipSpaces();
    if (at_ < text_.size()) Fail("expected a comma");
    return fields;
  }

 private:
  std::vector<Field> ParseFields(int depth) {
    CheckStructDepth(depth);
    std::vector<Field> fields;
    do {
      fields.push_back(ParseField(depth));
    } while (Take(','));
    return fields;
  }

  // A name alone is a STRING, as in `bq load`.
  Field ParseField(int depth) {
    Field field{.name = ParseName()};
    if (!Take(':') && PeekWord().empty()) return field;
    if (TakeWord("ARRAY")) {
      Expect('<');
      if (TakeWord("ARRAY")) Fail("an ARRAY cannot hold an ARRAY; put a STRUCT between them");
      ParseType(field, depth);
      Expect('>');
      field.mode = Mode::kRepeated;
    } else {
      ParseType(field, depth);
    }
    const Mode mode = ParseMode();
    if (field.mode != Mode::kRepeated) field.mode = mode;
    return field;
  }

  // A bare name runs to its colon. With no colon it is one word, as in `STRUCT<x FLOAT64>`.
  std::string ParseName() {
    if (Take('`')) return ParseQuotedName();
    std::size_t end = text_.find_first_of(":,<>(", at_);
    if (end == std::string_view::npos || text_[end] != ':') {
      end = std::min(text_.find_first_of(" \t\r\n,<>(", at_), text_.size());
    }
    if (end == at_) Fail("expected a field name");
    const std::string_view name = text_.substr(at_, end - at_);
    at_ = end;
    return std::string(absl::StripTrailingAsciiWhitespace(name));
  }

  std::string ParseQuotedName() {
    std::string name;
    for (; at_ < text_.size() && text_[at_] != '`'; ++at_) {
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
      name += text_[at_];
    }
    Expect('`');
    return name;
  }

  void ParseType(Field& field, int depth) {
    field.type = ParseTypeName();
    if (field.type == Type::kStruct) {
      Expect('<');
      field.fields = ParseFields(depth + 1);
      Expect('>');
    } else if (field.type == Type::kRange) {
      Expect('<');
      field.fields = RangeField("", ParseTypeName()).fields;
      Expect('>');
    } else if (Take('(')) {
      ParseParameters(field);
      Expect(')');
    }
  }

  Type ParseTypeName() {
    const std::string_view word = PeekWord();
    const std::optional<Type> type = TypeFromName(word);
    if (!type) {
      Fail(word.empty() ? "expected a type" : fmt::format("{:.40} is not a BigQuery type", word));
    }
    at_ += word.size();
    return *type;
  }

  void ParseParameters(Field& field) {
    if (field.type == Type::kString || field.type == Type::kBytes) {
      field.max_length = ParseNumber<std::int64_t>();
    } else if (field.type == Type::kNumeric || field.type == Type::kBigNumeric) {
      field.precision = ParseNumber<int>();
      if (Take(',')) field.scale = ParseNumber<int>();
    } else {
      Fail(fmt::format("{} takes no parameters", TypeName(field.type)));
    }
  }

  template <class T>
  T ParseNumber() {
    const std::string_view word = PeekWord();
    T number = 0;
    if (!absl::SimpleAtoi(word, &number)) Fail("expected a number");
    at_ += word.size();
    return number;
  }

  Mode ParseMode() {
    if (TakeWord("NOT")) {
      if (!TakeWord("NULL")) Fail("expected NULL");
      return Mode::kRequired;
    }
    if (!Take(':')) return Mode::kNullable;
    const std::string_view word = PeekWord();
    const std::optional<Mode> mode = ModeFromName(word);
    if (!mode) Fail("expected NULLABLE, REQUIRED or REPEATED");
    at_ += word.size();
    return *mode;
  }

  void SkipSpaces() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
  }

  std::string_view PeekWord() {
    SkipSpaces();
    std::size_t end = at_;
    while (end < text_.size() && absl::ascii_isalnum(text_[end])) ++end;
    return text_.substr(at_, end - at_);
  }

  bool TakeWord(std::string_view word) {
    if (!absl::EqualsIgnoreCase(PeekWord(), word)) return false;
    at_ += word.size();
    return true;
  }

  bool Take(char mark) {
    SkipSpaces();
    if (at_ == text_.size() || text_[at_] != mark) return false;
    ++at_;
    return true;
  }

  void Expect(char mark) {
    if (!Take(mark)) Fail(fmt::format("expected {}", mark));
  }

  [[noreturn]] void Fail(const std::string& reason) const {
    constexpr std::size_t kContext = 40;
    const std::size_t from = at_ - std::min(at_, kContext);
    throw UsageError(fmt::format("schema: {}, at character {}, after {:?}", reason, at_ + 1,
                                 text_.substr(from, at_ - from)));
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Field> ParseFieldList(std::string_view text) {
  return FieldListParser(text).ParseAll();
}

}  // namespace joist
