#include "formats/proto/proto_scalar.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "values/scalar_text.h"

namespace joist::formats {
namespace {

using enum ProtoKind;

WireType WireTypeOf(ProtoKind kind) {
  if (kind == kFloat) return WireType::kFixed32;
  if (kind == kDouble) return WireType::kFixed64;
  return kind <= kEnum ? WireType::kVarint : WireType::kBytes;
}

// Fields 1 and 2 of a well-known message. One that is absent is zero.
bool ReadWellKnown(std::string_view message, WireType type, std::array<WireValue, 2>& fields) {
  for (WireReader reader(message); !reader.done();) {
    std::uint64_t number = 0;
    WireValue value;
    if (!reader.ReadField(number, value) || number > 2 || value.type != type) return false;
    fields[number - 1] = value;
  }
  return true;
}

MaybeFault Parse(TextParser parser, std::string_view text, ColumnBuilder& column) {
  const Problem problem = parser(text, column);
  return problem == nullptr ? MaybeFault() : Fault{ExplainProblem(text, problem)};
}

template <class T>
MaybeFault ParseSpelling(TextParser parser, const T& value, ColumnBuilder& column) {
  char text[kMaxScalarText];
  return Parse(parser, {text, WriteScalar(value, text)}, column);
}

template <class T>
MaybeFault Keep(const T& value, ColumnBuilder& column) {
  column.AppendFixed(value);
  return std::nullopt;
}

Fault Unfit(std::int64_t number, const ColumnBuilder& column) {
  return {fmt::format("{} does not encode a {}", number, TypeName(column.field().type))};
}

template <class T>
MaybeFault AppendPacked(std::int64_t number, ColumnBuilder& column) {
  T value;
  return Unpack(number, value) ? Keep(value, column) : Unfit(number, column);
}

MaybeFault AppendInteger(std::int64_t number, TextParser parser, ColumnBuilder& column) {
  switch (column.field().type) {
    case Type::kBool:
      return Keep(number != 0, column);
    case Type::kInt64:
      return Keep(number, column);
    case Type::kDate:
      if (number < kFirstDate.days || number > kLastDate.days) return Unfit(number, column);
      return Keep(static_cast<std::int32_t>(number), column);
    case Type::kTime:
      return AppendPacked<Time>(number, column);
    case Type::kDateTime:
      return AppendPacked<DateTime>(number, column);
    case Type::kTimestamp:
      return InRange(Timestamp{number}) ? Keep(number, column) : Unfit(number, column);
    default:
      return ParseSpelling(parser, number, column);
  }
}

template <class Decimal>
MaybeFault AppendDecimal(std::string_view bytes, TextParser parser, ColumnBuilder& column) {
  const char sign = !bytes.empty() && (bytes.back() & 0x80) != 0 ? '\xFF' : '\0';
  std::array<char, sizeof(Decimal)> extended;
  extended.fill(sign);
  const std::size_t kept = bytes.copy(extended.data(), extended.size());
  if (bytes.empty() || bytes.find_first_not_of(sign, kept) != std::string_view::npos ||
      ((extended.back() ^ sign) & 0x80) != 0) {
    return Fault{
        fmt::format("{} bytes do not encode a {}", bytes.size(), TypeName(column.field().type))};
  }
  const auto value = std::bit_cast<Decimal>(extended);
  bool needs_check = column.field().precision.has_value();
  if constexpr (Decimal::kType == Type::kNumeric) needs_check |= !InRange(value);
  return needs_check ? ParseSpelling(parser, value, column) : Keep(value, column);
}

MaybeFault AppendBytes(std::string_view bytes, TextParser parser, ColumnBuilder& column) {
  const Field& field = column.field();
  if (field.type == Type::kNumeric) return AppendDecimal<Numeric>(bytes, parser, column);
  if (field.type == Type::kBigNumeric) return AppendDecimal<BigNumeric>(bytes, parser, column);
  if (const Problem problem = CheckLength(field, bytes))
    return Fault{ExplainProblem(bytes, problem)};
  column.AppendText(bytes);
  return std::nullopt;
}

MaybeFault AppendSeconds(std::string_view message, TextParser parser, ColumnBuilder& column) {
  std::array<WireValue, 2> fields;
  if (!ReadWellKnown(message, WireType::kVarint, fields)) return Fault{"its message is malformed"};
  const auto seconds = static_cast<std::int64_t>(fields[0].bits);
  const auto nanos = static_cast<std::int32_t>(fields[1].bits);
  if (nanos % 1000 != 0) return Fault{"the value has digits beyond the microsecond"};
  const Int128 wide = Int128{seconds} * kMicrosPerSecond + nanos / 1000;
  const auto micros = static_cast<std::int64_t>(wide);
  if (micros != wide) return Unfit(seconds, column);
  if (column.field().type == Type::kTimestamp) return AppendInteger(micros, parser, column);
  return ParseSpelling(parser, Interval{.micros = micros}, column);
}

}  // namespace

bool ColumnTakes(Type column, ProtoKind kind) {
  const auto one_of = [kind](auto... kinds) { return ((kind == kinds) || ...); };
  switch (column) {
    case Type::kBool:
      return one_of(kBool, kInt32, kInt64, kUInt32, kUInt64);
    case Type::kInt64:
      return one_of(kInt32, kInt64, kUInt32, kEnum);
    case Type::kFloat64:
      return one_of(kFloat, kDouble);
    case Type::kNumeric:
    case Type::kBigNumeric:
      return one_of(kInt32, kInt64, kUInt32, kUInt64, kFloat, kDouble, kString, kBytes);
    case Type::kString:
      return one_of(kString, kEnum);
    case Type::kBytes:
      return one_of(kString, kBytes);
    case Type::kDate:
      return one_of(kInt32, kInt64, kString);
    case Type::kTime:
    case Type::kDateTime:
      return one_of(kInt64, kString);
    case Type::kTimestamp:
      return one_of(kInt32, kInt64, kUInt32, kTimestamp, kString);
    case Type::kInterval:
      return one_of(kString, kDuration);
    case Type::kGeography:
    case Type::kJson:
      return kind == kString;
    case Type::kRange:
    case Type::kStruct:
      break;
  }
  return false;
}

WireType ProtoScalar::wire_type() const { return wrapped ? WireType::kBytes : WireTypeOf(kind); }

MaybeFault ProtoScalar::Append(WireValue value, ColumnBuilder& column) const {
  if (wrapped) {
    std::array<WireValue, 2> fields;
    if (!ReadWellKnown(value.bytes, WireTypeOf(kind), fields)) {
      return Fault{"its message is malformed"};
    }
    value = fields[0];
  }
  const Type type = column.field().type;
  const auto low_bits = static_cast<std::uint32_t>(value.bits);
  switch (kind) {
    case kEnum:
      if (type == Type::kString) {
        const auto name = enum_names.find(static_cast<std::int32_t>(low_bits));
        if (name == enum_names.end()) return Fault{"its enum has no such value"};
        return Parse(parser, name->second, column);
      }
      [[fallthrough]];
    case kInt32:
      return AppendInteger(static_cast<std::int32_t>(low_bits), parser, column);
    case kUInt32:
      return AppendInteger(low_bits, parser, column);
    case kUInt64:
      if (type != Type::kBool) return Parse(parser, std::to_string(value.bits), column);
      [[fallthrough]];
    case kBool:
    case kInt64:
      return AppendInteger(static_cast<std::int64_t>(value.bits), parser, column);
    case kFloat:
    case kDouble: {
      const double number =
          kind == kFloat ? std::bit_cast<float>(low_bits) : std::bit_cast<double>(value.bits);
      return type == Type::kFloat64 ? Keep(number, column) : ParseSpelling(parser, number, column);
    }
    case kString:
      if (type != Type::kBytes) {
        if (!IsUtf8(value.bytes)) return Fault{ExplainProblem(value.bytes, "is not valid UTF-8")};
        return Parse(parser, value.bytes, column);
      }
      [[fallthrough]];
    case kBytes:
      return AppendBytes(value.bytes, parser, column);
    case kTimestamp:
    case kDuration:
      break;
  }
  return AppendSeconds(value.bytes, parser, column);
}

}  // namespace joist::formats
