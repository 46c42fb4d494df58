#pragma once

#include <cstddef>

#include "joist/model/options.h"

namespace joist::local {

struct Settings {
  /// Declares the local runner's options, and reads them.
  static Settings From(Options& options);

  std::size_t threads;
  std::size_t memory_limit;
  bool checking;
  std::optional<Duration> stall_timeout;
};

}  // namespace joist::local
