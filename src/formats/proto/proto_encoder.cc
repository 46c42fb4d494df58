#include "formats/proto/proto_encoder.h"

#include <absl/strings/ascii.h>
#include <google/protobuf/descriptor.pb.h>

#include <algorithm>

#include "formats/proto/varint.h"
#include "formats/proto/wire.h"

namespace joist::formats {
namespace {

using google::protobuf::DescriptorProto;
using ProtoField = google::protobuf::FieldDescriptorProto;

// Begins every name made up here. A column that begins with it gets a made-up name too.
constexpr std::string_view kMadeUp = "joist_";

ProtoField::Type ProtoTypeOf(Type type) {
  switch (type) {
    case Type::kBool:
      return ProtoField::TYPE_BOOL;
    case Type::kDate:
      return ProtoField::TYPE_INT32;
    case Type::kInt64:
    case Type::kTime:
    case Type::kDateTime:
    case Type::kTimestamp:
      return ProtoField::TYPE_INT64;
    case Type::kFloat64:
      return ProtoField::TYPE_DOUBLE;
    case Type::kNumeric:
    case Type::kBigNumeric:
    case Type::kBytes:
      return ProtoField::TYPE_BYTES;
    case Type::kRange:
    case Type::kStruct:
      return ProtoField::TYPE_MESSAGE;
    default:
      return ProtoField::TYPE_STRING;
  }
}

bool CanNameField(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) && !name.starts_with(kMadeUp) &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

void Describe(const std::vector<Field>& fields, DescriptorProto& message) {
  for (const Field& field : fields) {
    ProtoField& proto = *message.add_field();
    const int number = message.field_size();
    proto.set_number(number);
    proto.set_type(ProtoTypeOf(field.type));
    proto.set_label(field.mode == Mode::kRepeated   ? ProtoField::LABEL_REPEATED
                    : field.mode == Mode::kRequired ? ProtoField::LABEL_REQUIRED
                                                    : ProtoField::LABEL_OPTIONAL);
    if (CanNameField(field.name)) {
      proto.set_name(field.name);
    } else {
      proto.set_name(std::string(kMadeUp) + "field_" + std::to_string(number));
      proto.mutable_options()->mutable_unknown_fields()->AddLengthDelimited(kColumnNameOption,
                                                                            field.name);
    }
    if (proto.type() != ProtoField::TYPE_MESSAGE) continue;
    DescriptorProto& members = *message.add_nested_type();
    members.set_name(std::string(kMadeUp) + "type_" + std::to_string(number));
    proto.set_type_name(members.name());
    Describe(field.fields, members);
  }
}

// Writes a tag and the varint after it: a value, or the length of `more` bytes to come.
char* WriteHead(std::uint32_t number, WireType type, std::uint64_t value, std::size_t more,
                ColumnBuffer& out) {
  char* const start = out.Reserve(2 * kMaxVarintBytes + more);
  char* const end =
      WriteVarint(value, WriteVarint(number << 3 | static_cast<std::uint32_t>(type), start));
  out.Advance(end - start + more);
  return end;
}

void WriteInteger(std::uint32_t number, std::uint64_t value, ColumnBuffer& out) {
  WriteHead(number, WireType::kVarint, value, 0, out);
}

void WriteBytes(std::uint32_t number, std::string_view bytes, ColumnBuffer& out) {
  std::ranges::copy(bytes, WriteHead(number, WireType::kBytes, bytes.size(), bytes.size(), out));
}

void WriteDouble(std::uint32_t number, double value, ColumnBuffer& out) {
  char* const start = out.Reserve(kMaxVarintBytes);
  out.Advance(WriteVarint(number << 3 | static_cast<int>(WireType::kFixed64), start) - start);
  out.Push(value);
}

// Little-endian two's complement, without the bytes that only repeat the sign.
template <class Decimal>
void WriteDecimal(std::uint32_t number, const Decimal& value, ColumnBuffer& out) {
  const auto* bytes = reinterpret_cast<const std::int8_t*>(&value);
  std::size_t size = sizeof(value);
  while (size > 1 && bytes[size - 1] == bytes[size - 2] >> 7) --size;
  WriteBytes(number, {reinterpret_cast<const char*>(bytes), size}, out);
}

void WriteFields(std::span<const ColumnView> columns, std::int64_t row, ColumnBuffer& out);

// Leaves one byte for the length, and moves the body in the rare case that it needs more.
void WriteMessage(std::uint32_t number, const ColumnView& column, std::int64_t row,
                  ColumnBuffer& out) {
  WriteHead(number, WireType::kBytes, 0, 0, out);
  const std::size_t start = out.size();
  WriteFields(column.children(), row, out);
  const std::size_t size = out.size() - start;
  char length[kMaxVarintBytes];
  if (const std::size_t extra = WriteVarint(size, length) - length - 1; extra > 0) {
    out.Reserve(extra);
    out.Advance(extra);
    std::memmove(out.data() + start + extra, out.data() + start, size);
  }
  WriteVarint(size, out.data() + start - 1);
}

void WriteValue(std::uint32_t number, const ColumnView& column, std::int64_t row,
                ColumnBuffer& out) {
  switch (column.field().type) {
    case Type::kBool:
      return WriteInteger(number, column.Bool(row) ? 1 : 0, out);
    case Type::kInt64:
    case Type::kTimestamp:
      return WriteInteger(number, column.Fixed<std::uint64_t>(row), out);
    case Type::kFloat64:
      return WriteDouble(number, column.Fixed<double>(row), out);
    case Type::kNumeric:
      return WriteDecimal(number, column.Fixed<Numeric>(row), out);
    case Type::kBigNumeric:
      return WriteDecimal(number, column.Fixed<BigNumeric>(row), out);
    case Type::kDate:
      return WriteInteger(number, std::int64_t{column.Fixed<Date>(row).days}, out);
    case Type::kTime:
      return WriteInteger(number, Pack(column.Fixed<Time>(row)), out);
    case Type::kDateTime:
      return WriteInteger(number, Pack(column.Fixed<DateTime>(row)), out);
    case Type::kRange:
    case Type::kStruct:
      return WriteMessage(number, column, row, out);
    default:
      return WriteBytes(number, column.Text(row), out);
  }
}

void WriteFields(std::span<const ColumnView> columns, std::int64_t row, ColumnBuffer& out) {
  std::uint32_t number = 0;
  for (const ColumnView& column : columns) {
    ++number;
    if (column.IsNull(row)) continue;
    if (!column.is_list()) {
      WriteValue(number, column, row, out);
      continue;
    }
    for (auto [item, end] = column.Bounds(row); item < end; ++item) {
      WriteValue(number, column.element(), item, out);
    }
  }
}

}  // namespace

DescriptorProto MakeDescriptor(const Schema& schema) {
  DescriptorProto message;
  message.set_name("Row");
  Describe(schema.fields, message);
  return message;
}

void AppendProtoRow(const RowBatch& batch, std::int64_t row, std::string& out) {
  thread_local ColumnBuffer scratch;
  scratch.Truncate(0);
  WriteFields(batch.columns(), row, scratch);
  out += std::string_view(scratch.data(), scratch.size());
}

}  // namespace joist::formats
