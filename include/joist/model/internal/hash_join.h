#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "joist/model/internal/broadcast.h"
#include "joist/model/internal/keys.h"
#include "joist/model/par_do.h"

namespace joist::internal {

/// The broadcast input of a join, by the hashes of its keys. Any thread may search it. It holds no
/// keys, which saves a miss of the cache: the caller compares those of the elements.
class JoinTable {
 public:
  struct Candidate {
    std::size_t index;    ///< of the key that was looked up
    const void* element;  ///< whose key is probably the same
  };
  /// Appends the keys of a batch, and returns its first element.
  using ListKeys = const void* (*)(AnyBatch & batch, KeyColumn& keys);

  JoinTable(std::vector<std::unique_ptr<AnyBatch>> batches, std::size_t element_bytes,
            ListKeys list);

  /// Passes the candidates for all of the keys to `take`, a few at a time.
  void Find(const KeyColumn& keys,
            const std::function<void(std::span<const Candidate>)>& take) const;

 private:
  /// The last element with a hash. A place is a run and an index in it, and zero is none.
  struct Slot {
    std::uint32_t tag;
    std::uint32_t place;
  };

  std::size_t SlotOf(std::uint64_t hash) const;

  std::vector<std::unique_ptr<AnyBatch>> batches_;
  std::size_t element_bytes_;
  std::vector<const char*> runs_;  // of elements that lie side by side
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> earlier_;  // for each place, another with its hash; empty if none has
};

/// Has the first output for results, and the second for its input if nothing was broadcast.
template <class K, class V, class W, class Out, bool kKeepsUnmatched, bool kSwaps>
class Probe final : public Operator {
 public:
  explicit Probe(StepContext& context) : context_(context), out_(context.output(0)) {
    out_.Open(&kBroadcastStamp, Varying::kNothing, nullptr);
  }

  void Receive(AnyBatch& any) override {
    const std::shared_ptr<const void> table = context_.SideInput(0, Window());
    if (!table) return context_.output(1).Receive(any);
    auto& batch = static_cast<Batch<KV<K, V>>&>(any);
    keys_.Clear();
    keys_.AddEach<K>(batch, std::mem_fn(&KV<K, V>::key));
    if constexpr (kKeepsUnmatched) matched_.assign(batch.size(), 0);
    static_cast<const JoinTable*>(table.get())->Find(keys_, [&](auto candidates) {
      for (const auto [index, element] : candidates) {
        const auto& other = *static_cast<const KV<K, W>*>(element);
        if (!keys_.Holds(index, other.key)) continue;
        if constexpr (kKeepsUnmatched) matched_[index] = 1;
        Emit(batch[index], other.value);
      }
    });
    if constexpr (kKeepsUnmatched) {
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (matched_[i] == 0) Emit(batch[i], std::nullopt);
      }
    }
    out_.Flush();
  }

 private:
  void Emit(const KV<K, V>& pair, const auto& other) {
    out_.EmitResultOf([&] {
      if constexpr (kSwaps) {
        return Out{pair.key, {other, pair.value}};
      } else {
        return Out{pair.key, {pair.value, other}};
      }
    });
  }

  StepContext& context_;
  KeyColumn keys_;
  std::vector<std::uint8_t> matched_;
  Output<Out> out_;
};

/// Joins the inputs if `small` fits in memory. Both become what is left for a grouping to join.
/// In a result, the value of `large` comes first unless `kSwaps`.
template <class Out, bool kKeepsUnmatched, bool kSwaps, class K, class V, class W>
PCollection<Out> HashJoin(PCollection<KV<K, V>>& large, PCollection<KV<K, W>>& small) {
  Pipeline& pipeline = large.pipeline();
  const auto unshare = [](AnyBatch& batch) {
    static_cast<Batch<KV<K, W>>&>(batch).ForEach(
        [](std::size_t /*index*/, KV<K, W>&& pair) { Unshare(pair.value); });
  };
  const auto make = [](std::vector<std::unique_ptr<AnyBatch>> batches) {
    const auto list = [](AnyBatch& any, KeyColumn& keys) -> const void* {
      auto& batch = static_cast<Batch<KV<K, W>>&>(any);
      keys.AddEach<K>(batch, std::mem_fn(&KV<K, W>::key));
      return &batch[0];
    };
    return std::make_shared<const JoinTable>(std::move(batches), sizeof(KV<K, W>), list);
  };
  const auto [view, overflow] = Broadcast(small, make, unshare);
  const Pipeline::Scope scope(pipeline, "Probe");
  Step& step = AddParDoStep(large, Step::Kind::kParDo, {&view}, [](StepContext& context) {
    return std::unique_ptr<Operator>(new Probe<K, V, W, Out, kKeepsUnmatched, kSwaps>(context));
  });
  const auto found = AddOutput<Out>(pipeline, step);
  large = AddOutput<KV<K, V>>(pipeline, step);
  small = {pipeline, overflow};
  return found;
}

}  // namespace joist::internal
