#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/csv/csv_record.h"
#include "formats/text/column_names.h"

namespace joist::formats {

/// The first records of a file as one delimiter splits them, and the evidence that they give.
class CsvSample {
 public:
  /// The header is the first record after `skipped_rows`, or if that is unset, the first that is
  /// neither blank nor shown to be a title. `expected` finds the columns that are expected.
  CsvSample(std::string_view text, bool is_whole_file, Framing framing,
            std::optional<int> skipped_rows, const FieldFinder& expected);

  Framing framing() const { return framing_; }

  /// Null if the text has no record to be one.
  const CsvRecord* header() const;
  /// Where the header starts, or else where the records end.
  std::size_t header_offset() const;

  /// How many of the header's names are expected.
  std::size_t known_names() const { return known_names_; }
  /// The share of the later records that have the header's width.
  double Fit() const { return FitBelow(header_); }
  /// Whether a table starts further down, with nothing to show that what is above it is a title.
  bool has_unexplained_table() const { return has_unexplained_table_; }
  /// Whether the header has numbers or dates wherever the rows below it do.
  bool HeaderLooksLikeData() const;
  /// Whether a space follows every delimiter of the header, and most of those below it.
  bool IsSpaced() const;
  /// The number of fields in a full row: the header's, or more if rows end in separators.
  std::size_t RowWidth() const;

 private:
  void SkipTitle(const FieldFinder& expected);
  bool IsHeaderUnderTitle(std::size_t row, const FieldFinder& expected) const;
  double FitBelow(std::size_t row) const;
  /// Whether a column has values below `row`, and each is a number, date, time or boolean.
  bool IsTypedBelow(std::size_t row, std::size_t column) const;

  Framing framing_;
  std::vector<CsvRecord> records_;
  std::size_t first_offset_ = 0;
  std::size_t header_ = 0;
  std::size_t known_names_ = 0;
  bool has_unexplained_table_ = false;
};

}  // namespace joist::formats
