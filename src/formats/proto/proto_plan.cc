#include "formats/proto/proto_plan.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "formats/proto/proto_decoder.h"
#include "values/scalar_text.h"

namespace joist::formats {
namespace {

using google::protobuf::DescriptorProto;
using google::protobuf::EnumDescriptorProto;
using ProtoField = google::protobuf::FieldDescriptorProto;

constexpr std::pair<ProtoField::Type, ProtoKind> kPlainKinds[] = {
    {ProtoField::TYPE_BOOL, ProtoKind::kBool},     {ProtoField::TYPE_INT32, ProtoKind::kInt32},
    {ProtoField::TYPE_INT64, ProtoKind::kInt64},   {ProtoField::TYPE_UINT32, ProtoKind::kUInt32},
    {ProtoField::TYPE_UINT64, ProtoKind::kUInt64}, {ProtoField::TYPE_ENUM, ProtoKind::kEnum},
    {ProtoField::TYPE_FLOAT, ProtoKind::kFloat},   {ProtoField::TYPE_DOUBLE, ProtoKind::kDouble},
    {ProtoField::TYPE_STRING, ProtoKind::kString}, {ProtoField::TYPE_BYTES, ProtoKind::kBytes}};

// By the end of their names, since clients flatten them in several ways.
constexpr std::pair<std::string_view, ProtoKind> kWellKnownKinds[] = {
    {"Timestamp", ProtoKind::kTimestamp}, {"Duration", ProtoKind::kDuration},
    {"BoolValue", ProtoKind::kBool},      {"UInt32Value", ProtoKind::kUInt32},
    {"UInt64Value", ProtoKind::kUInt64},  {"Int32Value", ProtoKind::kInt32},
    {"Int64Value", ProtoKind::kInt64},    {"FloatValue", ProtoKind::kFloat},
    {"DoubleValue", ProtoKind::kDouble},  {"StringValue", ProtoKind::kString},
    {"BytesValue", ProtoKind::kBytes}};

// Read from the wire, so that it is found whether or not the extension is linked in.
std::string ColumnNameOf(const ProtoField& field) {
  const std::string options = field.options().SerializeAsString();
  std::uint64_t number = 0;
  WireValue value;
  for (WireReader reader(options); !reader.done() && reader.ReadField(number, value);) {
    if (number == kColumnNameOption && value.type == WireType::kBytes) {
      return std::string(value.bytes);
    }
  }
  return field.name();
}

std::optional<FieldPlan::Default> DefaultOf(const std::string& text, const ProtoScalar& scalar) {
  FieldPlan::Default value{.bytes = text};
  double real = 0;
  std::int64_t integer = 0;
  switch (scalar.kind) {
    case ProtoKind::kString:
      return value;
    case ProtoKind::kBytes:
      return absl::CUnescape(text, &value.bytes) ? std::optional(value) : std::nullopt;
    case ProtoKind::kBool:
      return {{text == "true" ? 1U : 0U}};
    case ProtoKind::kEnum:
      for (const auto& [number, name] : scalar.enum_names) {
        if (name == text) return {{static_cast<std::uint64_t>(number)}};
      }
      return std::nullopt;
    case ProtoKind::kFloat:
    case ProtoKind::kDouble:
      if (ParseText(text, real) != nullptr) return std::nullopt;
      if (scalar.kind == ProtoKind::kDouble) return {{std::bit_cast<std::uint64_t>(real)}};
      return {{std::bit_cast<std::uint32_t>(static_cast<float>(real))}};
    default:
      if (absl::SimpleAtoi(text, &integer)) return {{static_cast<std::uint64_t>(integer)}};
      return absl::SimpleAtoi(text, &value.bits) ? std::optional(value) : std::nullopt;
  }
}

class Planner {
 public:
  explicit Planner(const DescriptorProto& row) { Index(row, row.name()); }

  std::vector<FieldPlan> PlanMessage(const DescriptorProto& message,
                                     const std::vector<Field>& columns,
                                     const std::string& prefix) const {
    std::unordered_map<std::string, std::size_t> unused;
    for (std::size_t i = 0; i < columns.size(); ++i) unused.emplace(FoldName(columns[i].name), i);
    std::vector<FieldPlan> plans;
    for (const ProtoField& field : message.field()) {
      const std::string name = ColumnNameOf(field);
      const auto column = unused.extract(FoldName(name));
      if (column.empty()) {
        if (FindField(columns, name)) Refuse(prefix + name, "it appears twice");
        throw ExtraProtoField(fmt::format("the table has no field {}{}", prefix, name));
      }
      plans.push_back(PlanField(field, message, columns[column.mapped()], prefix + name));
      plans.back().column = column.mapped();
    }
    std::ranges::sort(plans, {}, &FieldPlan::number);
    if (std::ranges::adjacent_find(plans, {}, &FieldPlan::number) != plans.end()) {
      throw Error(fmt::format("message {} gives two fields one number", message.name()));
    }
    return plans;
  }

 private:
  [[noreturn]] static void Refuse(const std::string& path, const std::string& reason) {
    throw Error(fmt::format("the descriptor's field {}: {}", path, reason));
  }

  void Index(const DescriptorProto& message, const std::string& name) {
    messages_[name] = &message;
    scopes_[&message] = name;
    for (const auto& inner : message.enum_type()) enums_[name + '.' + inner.name()] = &inner;
    for (const auto& inner : message.nested_type()) Index(inner, name + '.' + inner.name());
  }

  // Looks outward from `user`. A descriptor has no package, so leading parts of a name may be one.
  template <class T>
  const T* Resolve(const std::unordered_map<std::string, const T*>& known, std::string_view name,
                   const DescriptorProto& user) const {
    std::string scope = scopes_.at(&user) + '.';
    for (; !scope.empty(); scope.erase(scope.rfind('.') + 1)) {
      if (const auto found = known.find(scope + std::string(name)); found != known.end()) {
        return found->second;
      }
      scope.pop_back();
    }
    constexpr int kMostParts = 64;
    for (int part = 0; part < kMostParts; ++part, name.remove_prefix(name.find('.') + 1)) {
      if (const auto found = known.find(std::string(name)); found != known.end()) {
        return found->second;
      }
    }
    return nullptr;
  }

  FieldPlan PlanField(const ProtoField& field, const DescriptorProto& message, const Field& column,
                      const std::string& path) const {
    if ((field.label() == ProtoField::LABEL_REPEATED) != (column.mode == Mode::kRepeated)) {
      Refuse(path, "it must be repeated if its column is, and only then");
    }
    FieldPlan plan{.number = static_cast<std::uint64_t>(field.number())};
    if (!column.fields.empty() && field.type() != ProtoField::TYPE_GROUP) {
      const DescriptorProto* members = Resolve(messages_, field.type_name(), message);
      if (field.type_name().empty() || members == nullptr) {
        Refuse(path, "its column needs a message that the descriptor itself defines");
      }
      plan.members = PlanMessage(*members, column.fields, path + '.');
      return plan;
    }
    plan.scalar = ScalarOf(field, message);
    if (!plan.scalar || !ColumnTakes(column.type, plan.scalar->kind)) {
      Refuse(path, fmt::format("a column of type {} does not take {}", DescribeType(column),
                               ProtoField::Type_Name(field.type())));
    }
    plan.scalar->parser = ParserFor(column);
    if (field.has_default_value() && column.mode != Mode::kRepeated) {
      plan.fallback = DefaultOf(field.default_value(), *plan.scalar);
      if (!plan.fallback) Refuse(path, "its default value is not of its type");
    }
    return plan;
  }

  std::optional<ProtoScalar> ScalarOf(const ProtoField& field, const DescriptorProto& user) const {
    for (const auto& [ending, kind] : kWellKnownKinds) {
      if (field.type() == ProtoField::TYPE_MESSAGE && field.type_name().ends_with(ending)) {
        return ProtoScalar{kind, ending.ends_with("Value")};
      }
    }
    for (const auto& [type, kind] : kPlainKinds) {
      if (type != field.type()) continue;
      ProtoScalar scalar{kind};
      if (kind != ProtoKind::kEnum) return scalar;
      const EnumDescriptorProto* names = Resolve(enums_, field.type_name(), user);
      if (names == nullptr) return std::nullopt;
      for (const auto& value : names->value())
        scalar.enum_names.emplace(value.number(), value.name());
      return scalar;
    }
    return std::nullopt;
  }

  std::unordered_map<std::string, const DescriptorProto*> messages_;
  std::unordered_map<std::string, const EnumDescriptorProto*> enums_;
  std::unordered_map<const DescriptorProto*, std::string> scopes_;
};

}  // namespace

std::vector<FieldPlan> PlanRow(const DescriptorProto& row, const Schema& table) {
  return Planner(row).PlanMessage(row, table.fields, "");
}

}  // namespace joist::formats
