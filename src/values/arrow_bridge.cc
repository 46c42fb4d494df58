#include "values/arrow_bridge.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/io_util.h>

#include <string>
#include <system_error>

#include "joist/values/error.h"

namespace joist {
namespace {

arrow::FieldVector ToArrowFields(const std::vector<Field>& fields) {
  arrow::FieldVector result;
  result.reserve(fields.size());
  for (const Field& field : fields) result.push_back(ToArrow(field));
  return result;
}

std::shared_ptr<arrow::DataType> ElementType(const Field& field) {
  switch (field.type) {
    case Type::kBool:
      return arrow::boolean();
    case Type::kInt64:
      return arrow::int64();
    case Type::kFloat64:
      return arrow::float64();
    case Type::kNumeric:
      return arrow::decimal128(38, 9);
    case Type::kBigNumeric:
      return arrow::decimal256(76, 38);
    case Type::kBytes:
      return arrow::binary();
    case Type::kDate:
      return arrow::date32();
    case Type::kTime:
      return arrow::time64(arrow::TimeUnit::MICRO);
    case Type::kDateTime:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Type::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case Type::kRange:
    case Type::kStruct:
      return arrow::struct_(ToArrowFields(field.fields));
    case Type::kString:
    case Type::kInterval:
    case Type::kGeography:
    case Type::kJson:
      break;
  }
  return arrow::utf8();
}

}  // namespace

std::shared_ptr<arrow::Field> ToArrow(const Field& field) {
  auto type = ElementType(field);
  if (field.mode == Mode::kRepeated) type = arrow::list(arrow::field("element", type, false));
  return arrow::field(field.name, std::move(type), field.mode == Mode::kNullable);
}

std::shared_ptr<arrow::Schema> ToArrow(const Schema& schema) {
  return arrow::schema(ToArrowFields(schema.fields));
}

std::shared_ptr<arrow::ArrayData> Retype(const arrow::ArrayData& data,
                                         const std::shared_ptr<arrow::DataType>& type) {
  auto result = data.Copy();
  result->type = type;
  for (int i = 0; i < type->num_fields(); ++i) {
    result->child_data[i] = Retype(*data.child_data[i], type->field(i)->type());
  }
  return result;
}

void Check(const arrow::Status& status, std::string_view context) {
  if (status.ok()) return;
  const int error_number = arrow::internal::ErrnoFromStatus(status);
  const std::string cause = error_number != 0 && !context.empty()
                                ? std::generic_category().message(error_number)
                                : status.message();
  throw Error(context.empty() ? cause : std::string(context) + ": " + cause);
}

}  // namespace joist
