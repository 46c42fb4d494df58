#include "values/value_converter.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "values/json_text.h"
#include "values/row_json.h"
#include "values/scalar_text.h"

namespace joist {
namespace {

constexpr Problem kLosesDigits = "would lose digits as a FLOAT64";

bool IsInstant(Type type) { return type == Type::kDateTime || type == Type::kTimestamp; }
bool HasMembers(Type type) { return type == Type::kStruct || type == Type::kRange; }
bool IsDecimal(Type type) { return type == Type::kNumeric || type == Type::kBigNumeric; }

// Whether the nearest FLOAT64 still reads as the same decimal number.
bool SurvivesFloat(std::string_view decimal) {
  constexpr std::size_t kDigitsAlwaysKept = 15;
  if (decimal.size() <= kDigitsAlwaysKept) return true;
  double nearest = 0;
  std::string nearest_text;
  BigNumeric before;
  BigNumeric after;
  ParseText(decimal, nearest);
  AppendText(nearest, nearest_text);
  return ParseText(decimal, before) == nullptr && ParseText(nearest_text, after) == nullptr &&
         before == after;
}

}  // namespace

bool TypeFits(const Field& from, const Field& to) {
  const auto member_fits = [](const Field& a, const Field& b) {
    const bool relaxed = a.mode == Mode::kRequired && b.mode == Mode::kNullable;
    return absl::EqualsIgnoreCase(a.name, b.name) && (a.mode == b.mode || relaxed) &&
           TypeFits(a, b);
  };
  if (from.type != to.type) return IsInstant(from.type) && IsInstant(to.type);
  if (to.max_length && (!from.max_length || *from.max_length > *to.max_length)) return false;
  if (to.precision && (from.precision != to.precision || from.scale != to.scale)) return false;
  return std::ranges::equal(from.fields, to.fields, member_fits);
}

ColumnMatch::ColumnMatch(std::span<const ColumnView> columns, std::span<const Field> fields,
                         OtherColumns others)
    : sources(fields.size()) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < fields.size(); ++i) positions.emplace(FoldName(fields[i].name), i);
  for (const ColumnView& column : columns) {
    const auto found = positions.find(FoldName(column.field().name));
    if (found != positions.end() && sources[found->second] == nullptr) {
      sources[found->second] = &column;
    } else if (others != OtherColumns::kIgnore) {
      refused.push_back(&column);
    }
  }
}

MaybeFault ColumnMatch::CheckRefused(std::int64_t row) const {
  for (const ColumnView* column : refused) {
    if (column->IsNull(row)) continue;
    if (column->is_list() && column->Bounds(row).first == column->Bounds(row).second) continue;
    return Fault{"the schema has no such field", column->field().name};
  }
  return std::nullopt;
}

ValueConverter::ValueConverter(const ColumnView* source, ColumnBuilder& target, OtherColumns others)
    : source_(source), target_(&target) {
  if (source == nullptr) return;
  method_ = ChooseMethod();
  if (method_ == Method::kList) {
    children_.emplace_back(&source->element(), target.element(), others);
  } else if (method_ == Method::kMembers) {
    match_.emplace(source->children(), target.field().fields, others);
    for (std::size_t i = 0; i < match_->sources.size(); ++i) {
      children_.emplace_back(match_->sources[i], target.child(i), others);
    }
  } else if (target.field().type != Type::kStruct) {
    parser_ = ParserFor(target.field());
  }
}

ValueConverter::Method ValueConverter::ChooseMethod() const {
  const Type from = source_->field().type;
  const Type to = target_->field().type;
  if (target_->is_list()) return source_->is_list() ? Method::kList : Method::kRefuse;
  if (source_->is_list()) return to == Type::kJson ? Method::kToJson : Method::kRefuse;
  if (TypeFits(source_->field(), target_->field())) return Method::kCopy;
  if (from == Type::kInt64 && to == Type::kFloat64) return Method::kIntegerToFloat;
  if (from == Type::kFloat64 && to == Type::kInt64) return Method::kFloatToInteger;
  if (HasMembers(from) && HasMembers(to)) return Method::kMembers;
  if (to == Type::kJson && from != Type::kString) return Method::kToJson;
  if (from == Type::kStruct || to == Type::kStruct) return Method::kRefuse;
  if (from == Type::kJson) return Method::kFromJson;
  if (from == Type::kBytes) {
    return to == Type::kBytes || to == Type::kString ? Method::kCopyText : Method::kRefuse;
  }
  return to == Type::kBytes && from != Type::kString ? Method::kRefuse : Method::kThroughText;
}

MaybeFault ValueConverter::Append(std::int64_t row) {
  if (source_ == nullptr || source_->IsNull(row)) return AppendNull();
  switch (method_) {
    case Method::kCopy:
      target_->AppendFrom(*source_, row);
      return std::nullopt;
    case Method::kCopyText:
      return CopyText(row);
    case Method::kThroughText:
      return AppendThroughText(row);
    case Method::kIntegerToFloat:
      return AppendAsFloat(row);
    case Method::kFloatToInteger:
      return AppendAsInteger(row);
    case Method::kToJson:
      text_.clear();
      AppendJsonValue(*source_, row, text_);
      return Parse(text_);
    case Method::kFromJson:
      return AppendFromJson(row);
    case Method::kList:
      return AppendList(row);
    case Method::kMembers:
      return AppendMembers(row);
    case Method::kRefuse:
      break;
  }
  return Fault{fmt::format("a value of type {} does not convert to {}",
                           DescribeType(source_->field()), DescribeType(target_->field()))};
}

MaybeFault ValueConverter::AppendNull() {
  const Mode mode = target_->field().mode;
  if (mode == Mode::kRequired) return Fault{kMissingRequired};
  if (mode == Mode::kRepeated && !target_->is_list()) return Fault{kNullElement};
  target_->AppendNull();
  return std::nullopt;
}

MaybeFault ValueConverter::CopyText(std::int64_t row) {
  const std::string_view value = source_->Text(row);
  const bool is_text = target_->field().type == Type::kString;
  const Problem problem =
      is_text && !IsUtf8(value) ? "is not valid UTF-8" : CheckLength(target_->field(), value);
  if (problem != nullptr) return Fault{ExplainProblem(value, problem)};
  target_->AppendText(value);
  return std::nullopt;
}

MaybeFault ValueConverter::AppendAsFloat(std::int64_t row) {
  const auto integer = source_->Fixed<std::int64_t>(row);
  const auto nearest = static_cast<double>(integer);
  if (static_cast<Int128>(nearest) != integer) {
    return Fault{ExplainProblem(std::to_string(integer), kLosesDigits)};
  }
  target_->AppendFixed(nearest);
  return std::nullopt;
}

// The text of a large FLOAT64 is only the shortest that reads back, not its exact value.
MaybeFault ValueConverter::AppendAsInteger(std::int64_t row) {
  const auto number = source_->Fixed<double>(row);
  if (number != std::trunc(number) || number < -0x1p63 || number >= 0x1p63) {
    return AppendThroughText(row);  // which says why not
  }
  target_->AppendFixed(static_cast<std::int64_t>(number));
  return std::nullopt;
}

MaybeFault ValueConverter::AppendThroughText(std::int64_t row) {
  const Type from = source_->field().type;
  const Type to = target_->field().type;
  if (from == Type::kString) return Parse(source_->Text(row));
  text_.clear();
  FormatValue(*source_, row, text_);
  if (to == Type::kFloat64 && IsDecimal(from) && !SurvivesFloat(text_)) {
    return Fault{ExplainProblem(text_, kLosesDigits)};
  }
  if (to == Type::kDate && IsInstant(from) &&
      (text_.ends_with("T00:00:00") || text_.ends_with(" 00:00:00 UTC"))) {
    text_.resize(std::string_view("YYYY-MM-DD").size());
  }
  return Parse(text_);
}

MaybeFault ValueConverter::AppendFromJson(std::int64_t row) {
  const std::string_view json = source_->Text(row);
  if (json == "null") return AppendNull();
  return json.starts_with('"') ? Parse(UnquoteJson(json)) : Parse(json);
}

MaybeFault ValueConverter::AppendList(std::int64_t row) {
  for (auto [item, end] = source_->Bounds(row); item < end; ++item) {
    if (MaybeFault fault = children_.front().Append(item)) return fault;
  }
  target_->CloseList();
  return std::nullopt;
}

MaybeFault ValueConverter::AppendMembers(std::int64_t row) {
  if (MaybeFault fault = match_->CheckRefused(row)) return fault;
  for (ValueConverter& member : children_) {
    if (MaybeFault fault = member.Append(row)) {
      return std::move(*fault).Within(member.target_->field().name);
    }
  }
  if (target_->field().type == Type::kRange && !target_->LastBoundsAreOrdered()) {
    return Fault{std::string("the value ") + kBackwardRange};
  }
  target_->CloseStruct();
  return std::nullopt;
}

MaybeFault ValueConverter::Parse(std::string_view text) {
  const Problem problem = parser_(text, *target_);
  return problem == nullptr ? MaybeFault() : Fault{ExplainProblem(text, problem)};
}

}  // namespace joist
