#pragma once

#include <string>

#include "joist/values/row_batch.h"

namespace joist::formats {

/// Rows as CSV that loads back to the same values: NULL is an empty field and the empty string is
/// `""`. Any number of threads may share one.
class CsvWriter {
 public:
  /// Throws UsageError, naming the field, for a STRUCT or an ARRAY.
  explicit CsvWriter(const Schema& schema, char delimiter = ',');

  /// The line of column names, with its line feed.
  const std::string& header() const { return header_; }

  /// Appends a line for each row.
  void Append(const RowBatch& batch, std::string& out) const;

 private:
  void AppendField(std::string_view text, std::string& out) const;

  char delimiter_;
  std::string header_;
};

}  // namespace joist::formats
