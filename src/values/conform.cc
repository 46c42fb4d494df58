#include "joist/values/conform.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "values/arrow_bridge.h"
#include "values/row_failures.h"
#include "values/value_converter.h"

namespace joist {
namespace {

bool CanShare(const ColumnView* source, const Field& target) {
  return source != nullptr && source->is_list() == (target.mode == Mode::kRepeated) &&
         TypeFits(source->field(), target);
}

void CheckRequired(const ColumnView& column, const Field& field, std::int64_t rows,
                   RowFaults& faults) {
  if (field.mode != Mode::kRequired || !column.may_have_nulls()) return;
  for (std::int64_t row = 0; row < rows; ++row) {
    if (column.IsNull(row)) faults.try_emplace(row, Fault{kMissingRequired, field.name});
  }
}

// A row with a fault gets a placeholder.
void Convert(const ColumnView* source, ColumnBuilder& target, OtherColumns others,
             std::int64_t rows, RowFaults& faults) {
  ValueConverter converter(source, target, others);
  for (std::int64_t row = 0; row < rows; ++row) {
    if (MaybeFault fault = converter.Append(row)) {
      faults.try_emplace(row, std::move(*fault).Within(target.field().name));
      target.Truncate(row);
      target.AppendNull();
    }
  }
}

}  // namespace

RowBatch Conform(const RowBatch& batch, const SchemaPtr& target, OtherColumns others) {
  if (batch.schema() == target || *batch.schema() == *target) return batch;
  const ColumnMatch match(batch.columns(), target->fields, others);
  RowFaults faults;
  for (std::int64_t row = 0; !match.refused.empty() && row < batch.size(); ++row) {
    if (MaybeFault fault = match.CheckRefused(row)) faults.emplace(row, std::move(*fault));
  }

  auto arrow_schema = ToArrow(*target);
  arrow::ArrayDataVector columns;
  for (int i = 0; i < arrow_schema->num_fields(); ++i) {
    const Field& field = target->fields[i];
    const auto& type = arrow_schema->field(i)->type();
    const ColumnView* source = match.sources[i];
    if (CanShare(source, field)) {
      CheckRequired(*source, field, batch.size(), faults);
      columns.push_back(Retype(*batch.arrow()->column_data()[source - &batch.column(0)], type));
    } else {
      ColumnBuilder builder(field);
      Convert(source, builder, others, batch.size(), faults);
      columns.push_back(builder.Finish(type));
    }
  }
  const RowBatch converted(
      target, arrow::RecordBatch::Make(std::move(arrow_schema), batch.size(), std::move(columns)),
      batch.origin(), batch.rejected());
  return RejectRows(converted, batch, faults);
}

}  // namespace joist
