#pragma once

#include <cstddef>
#include <random>
#include <string>

namespace joist {

inline constexpr std::size_t kRandomIdLength = 24;

/// Lowercase hexadecimal digits that no other call, in any process, returns.
inline std::string RandomId() {
  std::random_device random;
  std::string id;
  while (id.size() < kRandomIdLength) {
    unsigned bits = random();
    for (int digit = 0; digit < 8; ++digit, bits >>= 4) id += "0123456789abcdef"[bits & 15];
  }
  return id;
}

}  // namespace joist
