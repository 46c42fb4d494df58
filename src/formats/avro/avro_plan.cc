#include "formats/avro/avro_plan.h"

#include <algorithm>

#include "formats/text/column_names.h"
#include "values/ranges.h"
#include "values/relax.h"

namespace joist::formats {
namespace {

using Kind = AvroType::Kind;
using Action = AvroStep::Action;

struct LogicalType {
  std::string_view name;
  Kind kind;
  Type type;
  arrow::TimeUnit::type unit;
};

constexpr LogicalType kLogicalTypes[] = {
    {"date", Kind::kInt, Type::kDate, arrow::TimeUnit::SECOND},
    {"time-millis", Kind::kInt, Type::kTime, arrow::TimeUnit::MILLI},
    {"time-micros", Kind::kLong, Type::kTime, arrow::TimeUnit::MICRO},
    {"timestamp-millis", Kind::kLong, Type::kTimestamp, arrow::TimeUnit::MILLI},
    {"timestamp-micros", Kind::kLong, Type::kTimestamp, arrow::TimeUnit::MICRO},
    {"timestamp-nanos", Kind::kLong, Type::kTimestamp, arrow::TimeUnit::NANO},
    {"local-timestamp-millis", Kind::kLong, Type::kDateTime, arrow::TimeUnit::MILLI},
    {"local-timestamp-micros", Kind::kLong, Type::kDateTime, arrow::TimeUnit::MICRO},
    {"local-timestamp-nanos", Kind::kLong, Type::kDateTime, arrow::TimeUnit::NANO}};

bool IsNull(const AvroType& type) { return type.kind == Kind::kNull; }

class Planner {
 public:
  explicit Planner(bool use_logical_types) : use_logical_types_(use_logical_types) {}

  AvroStep Plan(const AvroType& type, Field& field) const {
    field.mode = Mode::kRequired;
    switch (type.kind) {
      case Kind::kNull:
        field.mode = Mode::kNullable;
        return Scalar(type, Action::kNull, Type::kString, field);
      case Kind::kBoolean:
        return Scalar(type, Action::kBool, Type::kBool, field);
      case Kind::kInt:
      case Kind::kLong:
        return PlanInteger(type, field);
      case Kind::kFloat:
        return Scalar(type, Action::kFloat, Type::kFloat64, field);
      case Kind::kDouble:
        return Scalar(type, Action::kDouble, Type::kFloat64, field);
      case Kind::kBytes:
      case Kind::kFixed:
        return PlanBytes(type, field);
      case Kind::kString:
        return PlanString(type, field);
      case Kind::kEnum:
        return Scalar(type, Action::kSymbol, Type::kString, field);
      case Kind::kArray:
        return PlanArray(type, field);
      case Kind::kMap:
        field.type = Type::kStruct;
        field.mode = Mode::kRepeated;
        field.fields = {{"key", Type::kString, Mode::kRequired}, {"value"}};
        return {Action::kMap, &type, {}, nullptr, {Plan(type.children[0], field.fields[1])}};
      case Kind::kRecord:
        return PlanRecord(type, field);
      case Kind::kUnion:
        break;
    }
    return PlanUnion(type, field);
  }

 private:
  static AvroStep Scalar(const AvroType& type, Action action, Type column, Field& field) {
    field.type = column;
    return {action, &type};
  }

  AvroStep PlanInteger(const AvroType& type, Field& field) const {
    for (const LogicalType& logical : kLogicalTypes) {
      if (!use_logical_types_ || logical.name != type.logical_type || logical.kind != type.kind) {
        continue;
      }
      field.type = logical.type;
      return {logical.type == Type::kDate ? Action::kDate : Action::kMicros, &type, logical.unit};
    }
    return Scalar(type, Action::kInteger, Type::kInt64, field);
  }

  static AvroStep PlanBytes(const AvroType& type, Field& field) {
    if (type.logical_type != "decimal" || type.scale < 0 || type.scale > type.precision) {
      return Scalar(type, Action::kCopy, Type::kBytes, field);
    }
    const bool is_narrow = type.scale <= kNumericScale && type.precision - type.scale <= 29;
    return Scalar(type, Action::kDecimal, is_narrow ? Type::kNumeric : Type::kBigNumeric, field);
  }

  AvroStep PlanString(const AvroType& type, Field& field) const {
    field.type = type.logical_type == "datetime"
                     ? Type::kDateTime
                     : TypeFromName(type.sql_type).value_or(Type::kString);
    const bool is_temporal = field.type >= Type::kDate && field.type <= Type::kTimestamp;
    if (field.type == Type::kString ||
        !(IsStoredAsText(field.type) || (is_temporal && use_logical_types_))) {
      return Scalar(type, Action::kCopy, Type::kString, field);
    }
    return {.action = Action::kParse, .type = &type, .parser = ParserFor(field)};
  }

  AvroStep PlanArray(const AvroType& type, Field& field) const {
    AvroStep item = Plan(type.children[0], field);
    if (field.mode == Mode::kRepeated) {
      const Field inner{"list", field.type, Mode::kRepeated, std::move(field.fields)};
      field.type = Type::kStruct;
      field.fields = {inner};
      item = {.action = Action::kWrap, .type = item.type, .children = {item}};
    }
    field.mode = Mode::kRepeated;
    return {.action = Action::kArray, .type = &type, .children = {std::move(item)}};
  }

  AvroStep PlanRecord(const AvroType& type, Field& field) const {
    AvroStep step = Scalar(type, Action::kRecord, Type::kStruct, field);
    for (const AvroType& member : type.children) {
      field.fields.push_back(
          {.name = ToColumnName(member.field_name), .description = member.field_doc});
      step.children.push_back(Plan(member, field.fields.back()));
    }
    for (const Type element : {Type::kDate, Type::kDateTime, Type::kTimestamp}) {
      const bool has_bounds = field.fields == RangeField("", element).fields;
      if (type.sql_type == "RANGE" && has_bounds) field.type = Type::kRange;
    }
    return step;
  }

  AvroStep PlanUnion(const AvroType& type, Field& field) const {
    const auto nulls = std::ranges::count_if(type.children, IsNull);
    const bool is_choice = std::ssize(type.children) - nulls > 1;
    AvroStep step{is_choice ? Action::kChoice : Action::kOptional, &type};
    field.type = is_choice ? Type::kStruct : Type::kString;
    for (const AvroType& branch : type.children) {
      if (IsNull(branch)) {
        step.children.push_back({Action::kNull, &branch});
      } else if (is_choice) {
        field.fields.push_back({.name = ToColumnName(branch.name + "_value")});
        step.children.push_back(Plan(branch, field.fields.back()));
        Relax(field.fields.back());
      } else {
        step.children.push_back(Plan(branch, field));
      }
    }
    if (nulls > 0) Relax(field);
    return step;
  }

  bool use_logical_types_;
};

}  // namespace

AvroStep PlanAvro(const AvroType& type, bool use_logical_types, Field& field) {
  return Planner(use_logical_types).Plan(type, field);
}

}  // namespace joist::formats
