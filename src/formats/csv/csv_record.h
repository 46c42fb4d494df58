#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/chunk.h"
#include "joist/values/schema.h"

// One CSV record at a time, for the head of a file and for failed rows.
namespace joist::formats {

/// Whether `""` is a value of the type. In any other column it is NULL.
constexpr bool HasEmptyValue(Type type) { return type == Type::kString || type == Type::kBytes; }

/// The text of a field that starts with a quote, held by `field` or `scratch`. Nothing if more
/// follows its closing quote.
std::optional<std::string_view> Unquote(std::string_view field, std::string& scratch);

struct CsvRecord {
  /// Without their quotes, and without the spaces around them.
  std::vector<std::string> cells;
  /// The bytes that it takes, with its line end.
  std::size_t size = 0;
  bool has_line_end = false;
  /// Of the cells that follow a delimiter and are not empty: how many start with a space or not.
  std::size_t spaced_cells = 0;
  std::size_t unspaced_cells = 0;
  /// Whether a quote is not closed, or is closed before the end of its field.
  bool has_bad_quotes = false;

  /// The number of cells, but for empty ones at the end. It is 0 for a blank record.
  std::size_t Width() const;
};

/// Splits the first record of `text`.
CsvRecord SplitRecord(std::string_view text, Framing framing);

}  // namespace joist::formats
