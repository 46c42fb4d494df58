#include <algorithm>
#include <vector>

#include "formats/csv/csv_columns.h"
#include "formats/csv/csv_parser.h"
#include "formats/csv/csv_record.h"
#include "formats/csv/csv_tiles.h"

namespace joist::formats {
namespace {

void SurveyColumn(CsvTiles& tiles, std::size_t field, const CsvLayout& layout, Evidence& seen) {
  const std::string_view null_marker = layout.options.null_marker;
  const CsvTiles::Column fields = tiles.ColumnAt(field);
  std::string scratch;
  for (const CsvTiles::Row& row : tiles.rows()) {
    if (seen.types == Only(Type::kString)) return;
    std::string_view text = fields.Of(row);
    if (text.empty() || text == null_marker) {
      seen.has_unquoted_empty |= row.content_size() > 0 || row.fields == 1;
      continue;
    }
    if (text[0] == '"') {
      const std::optional<std::string_view> unquoted = Unquote(text, scratch);
      if (!unquoted) continue;
      text = *unquoted;
    }
    if (text.empty() || text == null_marker) {
      seen.has_quoted_empty |= row.content_size() > 2 || row.fields == 1;  // else a row of NULLs
      continue;
    }
    seen.types = TypesOfCsvField(text, seen.types);
    if (layout.MayGroupWithPoints() && text.find('.') != std::string_view::npos) {
      (LooksLikeThousands(text) ? seen.has_doubtful_point : seen.has_decimal_point) = true;
    }
  }
}

}  // namespace

Shape SurveyCsv(const CsvLayout& layout, const Chunk& chunk) {
  std::vector<Evidence> columns(layout.names.size());
  CsvTiles tiles(layout, layout.options.allow_jagged_rows ? 1 : layout.fewest_fields,
                 columns.size());
  tiles.Start(chunk);
  while (tiles.Next()) {
    for (std::size_t field = 0; field < columns.size(); ++field) {
      SurveyColumn(tiles, field, layout, columns[field]);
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
    rows.member(position).seen = columns[field];
  }
  return rows;
}

}  // namespace joist::formats
