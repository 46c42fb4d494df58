#pragma once

#include <string_view>

namespace joist::sql {

/// Begins the messages that Joist's own macros raise, which reach the user as they are.
inline constexpr std::string_view kOwnFailure = "joist: ";

/// Throws what a message of DuckDB's means to the user. Its own words, which quote generated SQL
/// and paths, are left out.
[[noreturn]] void ThrowFailure(std::string_view message);

}  // namespace joist::sql
