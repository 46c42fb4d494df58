#pragma once

#include <functional>

#include "joist/values/error.h"

namespace joist {

class Cancelled : public Error {
 public:
  Cancelled() : Error("the run was cancelled") {}
};

/// Throws Cancelled if the run that this thread works for has been cancelled or has failed. A DoFn
/// or plan that waits, or works long without emitting, calls it now and then.
void ThrowIfCancelled();

namespace internal {

/// While it lives, ThrowIfCancelled on this thread asks `is_cancelled`.
class CancellationScope {
 public:
  explicit CancellationScope(std::function<bool()> is_cancelled);
  CancellationScope(const CancellationScope&) = delete;
  ~CancellationScope();

 private:
  std::function<bool()> outer_;
};

}  // namespace internal
}  // namespace joist
