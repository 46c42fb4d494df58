#include "model/library/rows/keys.h"

#include <cmath>
#include <limits>

#include "model/library/rows/columns.h"

namespace joist::rows {

std::vector<std::size_t> FindKeys(const Schema& schema, std::span<const std::string> names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const Field& field = schema.fields[columns.emplace_back(RequireField(schema, name))];
    if (field.mode == Mode::kRepeated || field.type == Type::kStruct || field.type == Type::kJson ||
        field.type == Type::kGeography || field.type == Type::kInterval) {
      throw FieldError(name, "cannot group by a field of type " + DescribeType(field));
    }
  }
  return columns;
}

void EncodeKey(const RowBatch& rows, std::span<const std::size_t> columns, std::int64_t row,
               Encoder& key) {
  for (const std::size_t index : columns) {
    const ColumnView& column = rows.column(index);
    internal::EncodeCell(column, row, key);
    if (column.field().type != Type::kFloat64 || column.IsNull(row)) continue;
    const auto value = column.Fixed<double>(row);
    key.Truncate(key.size() - sizeof(value));
    key.Fixed(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0);
  }
}

}  // namespace joist::rows
