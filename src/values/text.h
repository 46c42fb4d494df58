#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "joist/values/column.h"

// The one conversion between text and typed values. Every reader, writer and cast goes through it.
namespace joist {

/// Why a text is not a value of a type, as a phrase that follows the text: "is not an INT64".
/// Null means that it is one. It points at static storage.
using Problem = const char*;

inline constexpr Problem kBackwardRange = "is not a RANGE: its start must come before its end";

/// Appends the value that `text` spells, or returns the problem and leaves the column as it was.
/// `text` must be valid UTF-8; readers check that once for a whole chunk.
using TextParser = Problem (*)(std::string_view text, ColumnBuilder& column);

/// The parser for one value of a field of any type but STRUCT; for a REPEATED field, one element.
/// It enforces the type's range and the field's length, precision and scale.
TextParser ParserFor(const Field& field);

/// Whether a column of this type holds its values' canonical spellings.
inline bool IsStoredAsText(Type type) {
  return type == Type::kString || type == Type::kJson || type == Type::kGeography ||
         type == Type::kInterval;
}

/// Whether a STRING or the raw BYTES pass the field's length, if it has one.
Problem CheckLength(const Field& field, std::string_view value);

/// Appends the canonical spelling of a value, which its parser reads back unchanged. The value is
/// not NULL, a list or a STRUCT. BYTES are base64.
void FormatValue(const ColumnView& column, std::int64_t row, std::string& out);

/// An error message of the text, quoted and cut short, and its problem.
std::string ExplainProblem(std::string_view text, Problem problem);

}  // namespace joist
