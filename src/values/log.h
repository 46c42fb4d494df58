#pragma once

#include <cstdio>
#include <string>

namespace joist {

/// A line on standard error, for what a user should know but that does not fail the run.
inline void Warn(const std::string& message) {
  std::fprintf(stderr, "joist: %s\n", message.c_str());
}

}  // namespace joist
