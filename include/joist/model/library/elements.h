#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "joist/model/elementwise.h"

// Small transforms of single elements.
namespace joist {

/// The key of each KV.
inline auto Keys() {
  return Named("Keys", Map([]<class K, class V>(const KV<K, V>& pair) { return pair.key; }));
}

inline auto Values() {
  return Named("Values", Map([]<class K, class V>(const KV<K, V>& pair) { return pair.value; }));
}

/// Turns each element into a KV of what `key_of` returns for it, and itself.
template <class F>
class WithKeys {
 public:
  explicit WithKeys(F key_of) : key_of_(std::move(key_of)) {}

  template <class T>
  auto Expand(PCollection<T> input) const
    requires internal::Preserves<F, T>
  {
    using Key = internal::Owned<std::invoke_result_t<const F&, const T&>>;
    return Map([key_of = key_of_](T value) {
             return KV<Key, T>{Key(std::invoke(key_of, std::as_const(value))), std::move(value)};
           })
        .Expand(input);
  }

 private:
  F key_of_;
};

/// Gives each element the Instant that `timestamp_of` returns for it. Its window stays as it is,
/// so this comes before WindowInto.
template <class F>
class WithTimestamps {
 public:
  explicit WithTimestamps(F timestamp_of) : timestamp_of_(std::move(timestamp_of)) {}

  template <class T>
  PCollection<T> Expand(PCollection<T> input) const
    requires internal::Preserves<F, T> && std::is_invocable_r_v<Instant, const F&, const T&>
  {
    // Taking the window has it assigned once for the batch, by the old timestamps.
    const auto output = FlatMap([timestamp_of = timestamp_of_](T value, Window, Output<T>& out) {
                          const Instant timestamp = std::invoke(timestamp_of, std::as_const(value));
                          out.EmitAt(std::move(value), timestamp);
                        }).Expand(input);
    output.node().schema = input.node().schema;
    return output;
  }

 private:
  F timestamp_of_;
};

/// An element with all that it carries.
template <class T>
struct Stamped {
  T value;
  Instant timestamp;
  Window window;
  Pane pane;

  bool operator==(const Stamped&) const = default;
};

/// Turns T into Timestamped<T>.
struct ReifyTimestamps {
  template <class T>
  PCollection<Timestamped<T>> Expand(PCollection<T> input) const {
    return Map([](T value, Instant timestamp) {
             return Timestamped<T>{std::move(value), timestamp};
           })
        .Expand(input);
  }
};

/// Turns T into a Stamped<T> for each of its windows.
struct Reify {
  template <class T>
  PCollection<Stamped<T>> Expand(PCollection<T> input) const {
    return Map([](T value, Instant timestamp, Window window, Pane pane) {
             return Stamped<T>{std::move(value), timestamp, window, pane};
           })
        .Expand(input);
  }
};

namespace internal {

/// Sends each element to the output that `choose` lists for it.
using ChooseOutputs = std::function<void(AnyBatch& batch, std::vector<std::int64_t>& outputs)>;
Step& AddPartition(const AnyCollection& input, std::size_t count, ChooseOutputs choose);

}  // namespace internal

/// A std::vector of `count` collections. Each element goes to the one whose position `choose`
/// returns for it.
template <class F>
class Partition {
 public:
  Partition(std::size_t count, F choose) : count_(count), choose_(std::move(choose)) {}

  template <class T>
  std::vector<PCollection<T>> Expand(PCollection<T> input) const
    requires internal::Preserves<F, T>
  {
    using namespace internal;
    Step& step = AddPartition(
        input, count_, [choose = choose_](AnyBatch& batch, std::vector<std::int64_t>& outputs) {
          static_cast<Batch<T>&>(batch).ForEach([&](std::size_t /*index*/, const auto& element) {
            const auto& value = static_cast<const T&>(element);  // a string comes as a view
            outputs.push_back(static_cast<std::int64_t>(std::invoke(choose, value)));
          });
        });
    std::vector<PCollection<T>> parts;
    parts.reserve(count_);
    for (Collection* part : step.outputs) parts.emplace_back(input.pipeline(), *part);
    return parts;
  }

 private:
  std::size_t count_;
  F choose_;
};

}  // namespace joist
