#pragma once

#include <cstddef>

namespace joist {

// BigQuery's own limits, enforced wherever rows or schemas enter.
inline constexpr std::size_t kMaxRowBytes = std::size_t{100} << 20;
inline constexpr std::size_t kMaxColumns = 10'000;  // nested fields included
inline constexpr int kMaxStructDepth = 15;
inline constexpr int kMaxJsonDepth = 500;  // inside a JSON column

}  // namespace joist
