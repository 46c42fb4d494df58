#pragma once

#include <cstddef>
#include <cstdint>

namespace joist::formats {

inline constexpr std::size_t kMaxVarintBytes = 10;

/// Writes seven bits to a byte, lowest first, as protobuf, Parquet and Snappy do. Returns the end.
inline char* WriteVarint(std::uint64_t value, char* out) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

}  // namespace joist::formats
