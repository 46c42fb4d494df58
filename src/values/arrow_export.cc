#include "values/arrow_export.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include "joist/values/error.h"
#include "values/arrow_bridge.h"
#include "values/arrow_marks.h"

namespace joist {
namespace {

std::shared_ptr<arrow::Field> ToWireField(const Field& field);

arrow::FieldVector ToWireFields(const std::vector<Field>& fields) {
  arrow::FieldVector result;
  for (const Field& field : fields) result.push_back(ToWireField(field));
  return result;
}

std::shared_ptr<arrow::Field> ToWireField(const Field& field) {
  std::shared_ptr<arrow::DataType> type = arrow::month_day_nano_interval();
  if (!field.fields.empty()) {
    type = arrow::struct_(ToWireFields(field.fields));
  } else if (field.type != Type::kInterval) {
    type = ToArrow(Field{.type = field.type})->type();
  }
  std::shared_ptr<arrow::KeyValueMetadata> mark;
  for (const auto& [marked, name] : kTypeMarks) {
    if (marked == field.type) mark = arrow::key_value_metadata({kMarkKey}, {std::string(name)});
  }
  if (field.mode == Mode::kRepeated) type = arrow::list(type);
  return arrow::field(field.name, type, field.mode == Mode::kNullable, mark);
}

void PackIntervals(const Field& field, arrow::ArrayData& data) {
  const Field scalar{.type = Type::kInterval};
  const ColumnView texts(scalar, data);
  ColumnBuffer packed;
  for (std::int64_t row = -data.offset; row < data.length; ++row) {
    arrow::MonthDayNanoIntervalType::c_type wire{};
    // The text is empty beneath a NULL struct.
    if (row >= 0 && !texts.IsNull(row) && !texts.Text(row).empty()) {
      const auto value = Parse<Interval>(texts.Text(row));
      wire = {value.months, value.days};
      if (__builtin_mul_overflow(value.micros, 1000, &wire.nanoseconds)) {
        throw Error(fmt::format("field {}: INTERVAL {} has more hours than Arrow can carry",
                                field.name, texts.Text(row)));
      }
    }
    packed.Push(wire);
  }
  data.buffers = {data.buffers[0], packed.Finish()};
}

// `data` is a private copy that has the wire's types already.
void PackNestedIntervals(const Field& field, arrow::ArrayData& data) {
  if (data.type->id() == arrow::Type::LIST) return PackNestedIntervals(field, *data.child_data[0]);
  if (field.type == Type::kInterval) return PackIntervals(field, data);
  for (std::size_t i = 0; i < field.fields.size(); ++i) {
    PackNestedIntervals(field.fields[i], *data.child_data[i]);
  }
}

}  // namespace

std::shared_ptr<arrow::Schema> ToWireSchema(const Schema& schema) {
  return arrow::schema(ToWireFields(schema.fields));
}

std::shared_ptr<arrow::RecordBatch> ToWireBatch(const RowBatch& batch,
                                                const std::shared_ptr<arrow::Schema>& wire_schema) {
  arrow::ArrayDataVector columns;
  for (int i = 0; i < wire_schema->num_fields(); ++i) {
    columns.push_back(Retype(*batch.arrow()->column_data()[i], wire_schema->field(i)->type()));
    PackNestedIntervals(batch.schema()->fields[i], *columns.back());
  }
  return arrow::RecordBatch::Make(wire_schema, batch.size(), std::move(columns));
}

}  // namespace joist
