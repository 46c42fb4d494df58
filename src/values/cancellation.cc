#include "joist/values/cancellation.h"

#include <utility>

namespace joist {
namespace {

thread_local std::function<bool()> is_thread_cancelled;

}  // namespace

void ThrowIfCancelled() {
  if (is_thread_cancelled && is_thread_cancelled()) throw Cancelled();
}

internal::CancellationScope::CancellationScope(std::function<bool()> is_cancelled)
    : outer_(std::exchange(is_thread_cancelled, std::move(is_cancelled))) {}

internal::CancellationScope::~CancellationScope() { is_thread_cancelled = std::move(outer_); }

}  // namespace joist
