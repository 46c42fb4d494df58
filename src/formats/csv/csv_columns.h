#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/csv_layout.h"

namespace joist::formats {

/// Which field of a CSV row fills which column of a schema.
struct CsvColumns {
  /// For each column, unless the file lacks it.
  std::vector<std::optional<std::size_t>> fields;
  /// The fields that fill no column, and must be NULL.
  std::vector<std::size_t> refused;
  /// For each field, for failed rows.
  std::vector<std::string> names;
  std::size_t fewest_fields = 0;
  std::size_t most_fields = 0;
};

/// Throws Error if the header repeats a column, lacks a REQUIRED one or has none of them.
CsvColumns MatchColumns(const CsvLayout& layout, const Schema& schema, OtherColumns others);

[[noreturn]] void RefuseRepeatedName(const CsvLayout& layout, std::size_t first,
                                     std::size_t second);

}  // namespace joist::formats
