#pragma once

#include "joist/model/combine.h"
#include "joist/model/library/elements.h"
#include "joist/model/library/sketches.h"

// Transforms that are a combine and a little more.
namespace joist {
namespace internal {

struct Later {
  template <class T>
  const Timestamped<T>& operator()(const Timestamped<T>& a, const Timestamped<T>& b) const {
    return b.timestamp > a.timestamp ? b : a;
  }
};

/// Deals each key's partial results out over shards.
template <class K, class A>
struct SpreadOverShards {
  void Process(KV<K, Partial<A>>&& pair, Output<KV<KV<K, int>, Partial<A>>>& out) {
    out.Emit({{std::move(pair.key), static_cast<int>(next++ % shards)}, std::move(pair.value)});
  }
  void Setup() { next = RandomBits(); }

  std::uint64_t shards;
  std::uint64_t next = 0;
};

}  // namespace internal

/// Each distinct element once for each window, in the first pane that has it.
struct Distinct {
  template <class T>
  auto Expand(PCollection<T> input) const {
    return input | CountPerElement() |
           FlatMap([](KV<T, std::int64_t>&& count, Pane pane, Output<T>& out) {
             if (pane.is_first) out.Emit(std::move(count.key));
           });
  }
};

/// The element with the latest timestamp in each window.
struct Latest {
  template <class T>
  PCollection<T> Expand(PCollection<T> input) const {
    return input | ReifyTimestamps() | CombineGlobally(internal::Later()) |
           Map(&Timestamped<T>::value);
  }
};

/// The value with the latest timestamp for each key and window.
struct LatestPerKey {
  template <class K, class V>
  PCollection<KV<K, V>> Expand(PCollection<KV<K, V>> input) const {
    using Dated = KV<K, Timestamped<V>>;
    return input | Map([](KV<K, V>&& pair, Instant timestamp) {
             return Dated{std::move(pair.key), {std::move(pair.value), timestamp}};
           }) |
           CombinePerKey(internal::Later()) | Map([](Dated&& pair) {
             return KV<K, V>{std::move(pair.key), std::move(pair.value.value)};
           });
  }
};

/// CombinePerKey for hot keys: merges each key's partial results on `fanout` shards first. It helps
/// where merging is costly, or where count triggers keep values from being combined before the
/// shuffle. Windows must not merge.
template <class Fn>
class CombinePerKeyWithFanout {
 public:
  CombinePerKeyWithFanout(Fn fn, int fanout) : fn_(std::move(fn)), fanout_(fanout) {}

  template <class K, class V>
  auto Expand(PCollection<KV<K, V>> input) const {
    using namespace internal;
    if (fanout_ < 1) input.pipeline().Refuse("the fanout must be at least 1");
    if (input.windowing().windows->merges()) input.pipeline().Refuse("its windows must not merge");
    const auto fn = SharedCombineFn<V>(fn_);
    using A = decltype(fn->Create());
    const auto spread = PreCombined<K, PairParts>(input, fn) |
                        ParDo(SpreadOverShards<K, A>{static_cast<std::uint64_t>(fanout_)});
    // Only the second grouping accumulates, or it would count earlier panes again.
    spread.node().windowing.accumulation = Accumulation::kDiscarding;
    const auto partials =
        GroupPartials(spread, fn) | FlatMap([](const KV<KV<K, int>, Iterable<Partial<A>>>& shard,
                                               Output<KV<K, Partial<A>>>& out) {
          for (const Partial<A>& partial : shard.value) out.Emit({shard.key.key, partial});
        });
    partials.node().windowing.accumulation = input.windowing().accumulation;
    return FinishCombine(partials, fn);
  }

 private:
  Fn fn_;
  int fanout_;
};

}  // namespace joist
