#include <algorithm>
#include <vector>

#include "formats/csv/csv_columns.h"
#include "formats/csv/csv_parser.h"
#include "formats/csv/csv_record.h"
#include "formats/csv/csv_tiles.h"

namespace joist::formats {
namespace {

void SurveyColumn(CsvTiles& tiles, std::size_t field, std::string_view null_marker, Shape& shape) {
  std::string scratch;
  for (const CsvTiles::Row& row : tiles.rows()) {
    if (shape.types == Only(Type::kString)) return;
    std::string_view text = CsvTiles::FieldOf(tiles.text(), row, field);
    if (text.empty() || text == null_marker) {
      shape.has_unquoted_empty = true;
      continue;
    }
    if (text[0] == '"') {
      const std::optional<std::string_view> unquoted = Unquote(text, scratch);
      if (!unquoted) continue;
      text = *unquoted;
    }
    if (text.empty() || text == null_marker) {
      shape.has_quoted_empty = true;
    } else {
      shape.types = TypesOfCsvField(text, shape.types);
    }
  }
}

}  // namespace

Shape SurveyCsv(const CsvLayout& layout, const Chunk& chunk) {
  std::vector<Shape> columns(layout.names.size());
  CsvTiles tiles(layout.framing, layout.options.allow_jagged_rows ? 1 : layout.fewest_fields,
                 columns.size());
  tiles.Start(chunk);
  while (tiles.Next()) {
    for (std::size_t field = 0; field < columns.size(); ++field) {
      SurveyColumn(tiles, field, layout.options.null_marker, columns[field]);
    }
  }

  Shape rows;
  std::vector<std::size_t> fields;  // of each member
  for (std::size_t field = 0; field < columns.size(); ++field) {
    const bool is_margin =
        layout.names[field].empty() && (layout.has_header || field >= layout.fewest_fields);
    if (is_margin && columns[field].types == kAnyType) continue;
    const std::size_t position = rows.AddMember(layout.NameOf(field));
    if (position < fields.size()) RefuseRepeatedName(layout, fields[position], field);
    fields.push_back(field);
    Shape& member = rows.member(position);
    member.types = columns[field].types;
    member.has_quoted_empty = columns[field].has_quoted_empty;
    member.has_unquoted_empty = columns[field].has_unquoted_empty;
  }
  return rows;
}

}  // namespace joist::formats
