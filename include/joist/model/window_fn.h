#pragma once

#include <memory>
#include <string>
#include <vector>

#include "joist/model/time.h"

namespace joist {

/// Assigns elements to windows by their timestamps. Derive from it for windows of your own.
/// Every method is called from many threads.
class WindowFn {
 public:
  virtual ~WindowFn() = default;

  /// Names the function and its parameters. Collections can be flattened or joined if it is equal.
  virtual std::string Describe() const = 0;

  /// Appends the windows of an element.
  virtual void Assign(Instant timestamp, std::vector<Window>& windows) const = 0;

  /// A span around `timestamp` throughout which Assign gives the same windows. Combines keep one
  /// partial result for each such slice, so longer slices are faster.
  virtual Window SliceOf(Instant timestamp) const { return {timestamp, timestamp + Duration(1)}; }

  virtual bool merges() const { return false; }

  /// Of a function that merges: whether two windows of a key become the one that spans both.
  /// They are neighbours, and `earlier` does not start after `later`.
  virtual bool ShouldMerge(const Window& earlier, const Window& later) const {
    return later.start < earlier.end;
  }

  /// The window of a side input that an element in `main` reads: by default, the earliest to end
  /// of those that hold the last instant of `main`.
  virtual Window SideInputWindow(const Window& main) const;
};

using WindowFnPtr = std::shared_ptr<const WindowFn>;

WindowFnPtr GlobalWindows();
WindowFnPtr FixedWindows(Duration size, Duration offset = {});
/// Windows of `size`, one starting every `period`. At most 100,000 may overlap.
WindowFnPtr SlidingWindows(Duration size, Duration period, Duration offset = {});
/// For each key, runs of elements less than `gap` apart.
WindowFnPtr Sessions(Duration gap);

}  // namespace joist
