#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/csv_layout.h"
#include "formats/text/scan.h"

namespace joist::formats {

/// Splits a chunk into fields, a tile of rows at a time. A tile is small enough to stay in the
/// nearest cache while it is read column by column.
class CsvTiles {
 public:
  struct Row {
    const std::uint32_t* bounds;  ///< the offsets of the separators around its fields
    std::uint32_t fields;
    std::uint32_t end;  ///< before any carriage return
    std::uint32_t line;

    /// Its bytes other than separators.
    std::uint32_t content_size() const { return end - bounds[0] - fields; }
  };

  /// A row that has the wrong number of fields, or is not UTF-8.
  struct BadRow {
    Row row;
    bool is_utf8;
  };

  /// One field of each row. A loop that holds a copy keeps it in registers.
  struct Column {
    /// With its quotes, if it has them. It is empty if the row has no such field.
    std::string_view Of(const Row& row) const {
      if (field >= row.fields) [[unlikely]] {
        return {};
      }
      std::uint32_t begin = row.bounds[field] + 1;
      if (skips_space && chunk[begin] == ' ') ++begin;
      return {chunk + begin, std::min(row.bounds[field + 1], row.end) - begin};
    }

    const char* chunk;
    std::size_t field;
    bool skips_space;
  };

  CsvTiles(const CsvLayout& layout, std::size_t fewest_fields, std::size_t most_fields);

  /// The chunk must outlive the calls of Next.
  void Start(const Chunk& chunk);
  /// Moves to the next tile, or returns false at the end of the chunk. Blank rows are left out,
  /// unless there is one column: then they are its NULLs.
  bool Next();

  std::span<Row> rows() { return rows_; }
  std::span<const BadRow> bad_rows() const { return bad_rows_; }

  std::string_view TextOf(const Row& row) const;

  Column ColumnAt(std::size_t field) const {
    return {&text_.front(), field, is_spaced_ && field > 0};
  }

 private:
  void ScanWindow();
  void AddRow(std::uint32_t first, std::uint32_t last);
  bool IsBlank(const Row& row) const;

  Framing framing_;
  bool is_spaced_;
  std::size_t fewest_fields_;
  std::size_t most_fields_;
  std::size_t window_bytes_;

  const Chunk* chunk_ = nullptr;
  std::string_view text_;
  bool is_utf8_ = true;
  std::size_t scanned_ = 0;
  std::uint32_t line_ = 0;
  QuoteState quotes_;
  FieldEnds ends_{};
  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint32_t> records_;

  std::vector<Row> rows_;
  std::vector<BadRow> bad_rows_;
};

}  // namespace joist::formats
