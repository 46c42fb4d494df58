#pragma once

#include <cstdint>
#include <optional>

#include "joist/model/elementwise.h"
#include "joist/model/library/sketches.h"
#include "joist/model/state.h"

namespace joist {

/// At least one must be set. A batch is also emitted when its window expires.
struct BatchLimits {
  std::optional<std::int64_t> size;
  /// Of the values as their coder writes them. A larger value is a batch by itself.
  std::optional<std::int64_t> bytes;
  /// In processing time, from a batch's first value.
  std::optional<Duration> max_wait;
};

template <class K>
struct ShardedKey {
  K key;
  std::uint64_t shard;

  auto operator<=>(const ShardedKey&) const = default;
};

namespace internal {

void CheckBatchLimits(const Pipeline& pipeline, const BatchLimits& limits);

template <class K, class V>
struct FillBatches {
  using Out = Output<KV<K, Iterable<V>>>;

  struct State {
    BagState<V> values;
    ValueState<std::pair<std::int64_t, std::int64_t>> size_and_bytes;
    ProcessingTimer deadline;
  };

  void Process(KV<K, V>&& pair, State& state, Out& out) const {
    auto [size, bytes] = state.size_and_bytes.Read().value_or(std::pair(0, 0));
    const std::int64_t added = limits.bytes ? EncodedSize(pair.value) : 0;
    if (limits.bytes && size > 0 && bytes + added > *limits.bytes) {
      OnWindowExpiration(pair.key, state, out);
      size = bytes = 0;
    }
    if (size == 0 && limits.max_wait) state.deadline.SetAfter(*limits.max_wait);
    state.values.Add(std::move(pair.value));
    state.size_and_bytes.Write({size + 1, bytes + added});
    if (size + 1 == limits.size || (limits.bytes && bytes + added >= *limits.bytes)) {
      OnWindowExpiration(pair.key, state, out);
    }
  }

  static void OnTimer(const K& key, State& state, const FiredTimer& /*timer*/, Out& out) {
    OnWindowExpiration(key, state, out);
  }

  static void OnWindowExpiration(const K& key, State& state, Out& out) {
    if (state.values.empty()) return;
    out.Emit({key, state.values.Read()});
    state.values.Clear();
    state.size_and_bytes.Clear();
    state.deadline.Clear();
  }

  static std::int64_t EncodedSize(const V& value) {
    thread_local Encoder encoded;
    encoded.Truncate(0);
    Encode(value, encoded);
    return static_cast<std::int64_t>(encoded.size());
  }

  BatchLimits limits;
};

template <class K, class V>
struct ShardByThread {
  void Setup() { shard = RandomBits(); }
  void Process(KV<K, V>&& pair, Output<KV<ShardedKey<K>, V>>& out) const {
    out.Emit({{std::move(pair.key), shard}, std::move(pair.value)});
  }

  std::uint64_t shard = 0;
};

}  // namespace internal

/// Turns KV<K, V> into KV<K, Iterable<V>> of limited size, for each window.
class GroupIntoBatches {
 public:
  explicit GroupIntoBatches(BatchLimits limits) : limits_(limits) {}

  template <class K, class V>
  auto Expand(PCollection<KV<K, V>> input) const {
    internal::CheckBatchLimits(input.pipeline(), limits_);
    return ParDo(internal::FillBatches<K, V>{limits_}).Expand(input);
  }

 private:
  BatchLimits limits_;
};

/// The same with keys of ShardedKey<K>, so that several threads can fill batches of one key.
class GroupIntoShardedBatches {
 public:
  explicit GroupIntoShardedBatches(BatchLimits limits) : limits_(limits) {}

  template <class K, class V>
  auto Expand(PCollection<KV<K, V>> input) const {
    return input | ParDo(internal::ShardByThread<K, V>()) | GroupIntoBatches(limits_);
  }

 private:
  BatchLimits limits_;
};

}  // namespace joist
