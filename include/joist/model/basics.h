#pragma once

#include <initializer_list>
#include <memory>
#include <vector>

#include "joist/model/elementwise.h"
#include "joist/model/kv.h"

// Starting, joining and spreading collections.
namespace joist {

/// A collection of one element, from which every source starts.
struct Impulse {
  PCollection<Unit> Expand(Pipeline& pipeline) const;
};

namespace internal {

Collection& AddReshuffle(const AnyCollection& input);
Collection& AddFlatten(const std::vector<AnyCollection>& inputs);
Collection& AddWindowInto(const AnyCollection& input, const Windowing& windowing);

}  // namespace internal

/// Spreads elements over all threads, and keeps the steps on its two sides from being fused.
/// It does not wait for its input to be complete; a grouping or a side input does.
struct Reshuffle {
  template <class T>
  PCollection<T> Expand(PCollection<T> input) const {
    return {input.pipeline(), internal::AddReshuffle(input)};
  }
};

/// A collection of the given values, which may be planned.
template <class T>
class Create {
 public:
  Create(std::initializer_list<T> values) : values_(std::vector<T>(values)) {}
  explicit Create(std::vector<T> values) : values_(std::move(values)) {}
  explicit Create(Planned<std::vector<T>> values) : values_(std::move(values)) {}

  auto Expand(Pipeline& pipeline) const {
    return pipeline | Impulse() |
           Named("Emit", FlatMap([values = values_](Unit, Output<internal::Owned<T>>& out) {
                   for (const T& value : *values) out.Emit(value);
                 })) |
           Reshuffle();
  }

 private:
  Planned<std::vector<T>> values_;
};

/// All the elements of several collections, which must have the same windows and trigger.
template <class T>
PCollection<T> Flatten(const std::vector<PCollection<T>>& inputs) {
  internal::Collection& output = internal::AddFlatten({inputs.begin(), inputs.end()});
  return {inputs.front().pipeline(), output};
}

template <class T, class... Rest>
PCollection<T> Flatten(PCollection<T> first, PCollection<Rest>... rest) {
  constexpr bool kSame = (std::is_same_v<T, Rest> && ...);
  static_assert(kSame, "joist: Flatten takes collections of one element type");
  if constexpr (kSame) return Flatten(std::vector{first, rest...});
  return first;
}

/// Assigns each element to windows by its timestamp, and says how later groupings treat them:
/// `WindowInto(FixedWindows(1min))`, or `WindowInto({.windows = ..., .trigger = ...})`.
class WindowInto {
 public:
  explicit WindowInto(Windowing windowing) : windowing_(std::move(windowing)) {}
  template <std::derived_from<WindowFn> Fn>
  explicit WindowInto(std::shared_ptr<Fn> windows) : windowing_{std::move(windows)} {}

  template <class T>
  PCollection<T> Expand(PCollection<T> input) const {
    return {input.pipeline(), internal::AddWindowInto(input, windowing_)};
  }

 private:
  Windowing windowing_;
};

}  // namespace joist
