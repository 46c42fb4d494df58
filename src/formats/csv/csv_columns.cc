#include "formats/csv/csv_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "formats/text/column_names.h"
#include "joist/values/error.h"

namespace joist::formats {
namespace {

CsvColumns MatchByPosition(const CsvLayout& layout, const Schema& schema, OtherColumns others) {
  const std::size_t count = schema.fields.size();
  CsvColumns columns{.fewest_fields = layout.options.allow_jagged_rows ? 1 : count,
                     .most_fields = count};
  for (std::size_t i = 0; i < count; ++i) {
    columns.fields.emplace_back(i);
    columns.names.push_back(schema.fields[i].name);
  }
  if (others == OtherColumns::kIgnore) columns.most_fields = std::numeric_limits<int>::max();
  return columns;
}

CsvColumns MatchByName(const CsvLayout& layout, const Schema& schema, OtherColumns others) {
  CsvColumns columns{.fewest_fields = layout.fewest_fields, .most_fields = layout.names.size()};
  columns.fields.resize(schema.fields.size());
  const FieldFinder finder(schema.fields);
  for (std::size_t field = 0; field < layout.names.size(); ++field) {
    const std::string& name = columns.names.emplace_back(layout.NameOf(field));
    if (const std::optional<std::size_t> column = finder.Find(name)) {
      if (columns.fields[*column]) RefuseRepeatedName(layout, *columns.fields[*column], field);
      columns.fields[*column] = field;
    } else if (others == OtherColumns::kRefuse || field >= layout.fewest_fields) {
      columns.refused.push_back(field);
    }
  }
  return columns;
}

void CheckHeader(const CsvLayout& layout, const Schema& schema, const CsvColumns& columns) {
  const auto is_present = [](const auto& field) { return field.has_value(); };
  if (!schema.fields.empty() && std::ranges::none_of(columns.fields, is_present)) {
    throw Error(fmt::format(
        "{}: the header names none of the expected columns: it starts with {:?}, and they with "
        "{:?}. If the file has no header, set skip_leading_rows to 0",
        layout.header_source, columns.names[0].substr(0, 80), schema.fields[0].name));
  }
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    if (!columns.fields[i] && schema.fields[i].mode == Mode::kRequired) {
      throw Error(fmt::format("{}: field {} is REQUIRED, but the header does not name it",
                              layout.header_source, schema.fields[i].name));
    }
  }
}

}  // namespace

CsvColumns MatchColumns(const CsvLayout& layout, const Schema& schema, OtherColumns others) {
  CsvColumns columns = layout.by_position ? MatchByPosition(layout, schema, others)
                                          : MatchByName(layout, schema, others);
  if (layout.has_header && !layout.by_position) CheckHeader(layout, schema, columns);
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    const Field& field = schema.fields[i];
    if (columns.fields[i] && (field.type == Type::kStruct || field.mode == Mode::kRepeated)) {
      throw Error(fmt::format("{}: CSV cannot hold field {}, of type {}: use JSON lines or Parquet",
                              layout.file, field.name, DescribeType(field)));
    }
  }
  return columns;
}

void RefuseRepeatedName(const CsvLayout& layout, std::size_t first, std::size_t second) {
  throw Error(fmt::format(
      "{}: columns {} ({:?}) and {} ({:?}) would have the same name, {}; rename one of them",
      layout.header_source, first + 1, layout.NameOf(first), second + 1, layout.NameOf(second),
      ToColumnName(layout.NameOf(first))));
}

}  // namespace joist::formats
