#pragma once

#include <string>
#include <string_view>

// BigQuery's rules for the names of tables and columns.
namespace joist {

/// What a column's name may hold beside what a table's may.
inline constexpr std::string_view kColumnSigns = "&%=+:'<>#|";

/// Puts `_` for each character that is not a letter, mark, number, connector, dash or space, nor
/// one of `signs`.
std::string ReplaceForbidden(std::string_view name, std::string_view signs = {});

/// The reserved prefix that a column's name starts with, or nothing.
std::string_view ReservedPrefixOf(std::string_view name);

}  // namespace joist
