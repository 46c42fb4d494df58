#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "joist/model/internal/keys.h"
#include "joist/model/internal/operator.h"
#include "joist/model/iterable.h"

// The typed half of a GroupByKey. The runner's half knows partitions, windows and triggers.
namespace joist::internal {

/// What a step keeps for one key in one window.
class AnyState {
 public:
  virtual ~AnyState() = default;
  virtual void Encode(Encoder& out) const = 0;
  virtual void Decode(Decoder& in) = 0;
  virtual std::size_t bytes() const = 0;
  /// Moves bags of more than `min_bytes` to pages. Returns whether any of its values are in pages.
  virtual bool Spill(Spiller& spiller, std::size_t min_bytes) = 0;
};

class GroupedValues : public AnyState {
 public:
  /// Takes the value of an element. Returns how many input elements it stands for.
  virtual std::int64_t Add(AnyBatch& batch, std::size_t index) = 0;
  virtual void Absorb(GroupedValues& other) = 0;
  /// Adds the key and its values to a batch of the step's output, and forgets them unless `keep`.
  virtual void Emit(std::string_view key, bool keep, AnyBatch& out) = 0;
};

/// Called from many threads.
class Grouper {
 public:
  virtual ~Grouper() = default;
  virtual std::unique_ptr<GroupedValues> NewValues() const = 0;
  /// How many input elements a value stands for.
  virtual std::int64_t WeightOf(AnyBatch& batch, std::size_t index) const = 0;

  /// Groups a whole partition at once, where windows do not matter. `ids` has the number in
  /// `keys` of each element. Calls `flush` whenever `out` is full.
  virtual void EmitAll(std::span<const std::unique_ptr<AnyBatch>> batches,
                       std::span<const std::uint32_t> ids, const KeyColumn& keys, AnyBatch& out,
                       const std::function<void()>& flush) const = 0;

  virtual bool merges() const = 0;
  /// If it merges: like EmitAll, but `out` is a batch of input, with one element for each key.
  virtual void Compact(std::span<const std::unique_ptr<AnyBatch>> batches,
                       std::span<const std::uint32_t> ids, AnyBatch& out) const = 0;
};

/// For values with these group numbers: where each group starts once they are sorted, and the end.
std::vector<std::size_t> GroupStarts(std::span<const std::uint32_t> ids, std::size_t group_count);
/// The positions of those values, once they are sorted.
std::vector<std::uint32_t> SortByGroup(std::span<const std::uint32_t> ids,
                                       std::vector<std::size_t> starts);

/// Merges nothing: every value is kept.
struct KeepAll {};

/// `Merge` may fold two values of a key into one, as `merge(into, from)`, when what
/// follows would do the same. Such values have a `count` of the elements behind them.
template <class K, class V, class Merge>
class GrouperOf final : public Grouper {
  static constexpr bool kMerges = !std::is_same_v<Merge, KeepAll>;
  using Pairs = Batch<KV<K, V>>;
  using Groups = Batch<KV<K, Iterable<V>>>;

 public:
  explicit GrouperOf(Merge merge) : merge_(std::move(merge)) {}

 private:
  static std::int64_t Weight(const V& value) {
    if constexpr (kMerges) return value.count;
    return 1;
  }

  class Values final : public GroupedValues {
   public:
    explicit Values(const Merge& merge) : merge_(merge) {}

    std::int64_t Add(AnyBatch& batch, std::size_t index) override {
      V& value = static_cast<Pairs&>(batch)[index].value;
      const std::int64_t weight = Weight(value);
      Add(std::move(value));
      return weight;
    }

    void Absorb(GroupedValues& other) override {
      auto& from = static_cast<Values&>(other).held_;
      if constexpr (kMerges) {
        if (from) Add(std::move(*from));
      } else {
        held_.Absorb(std::move(from));
      }
    }

    void Emit(std::string_view key, bool keep, AnyBatch& out) override {
      Iterable<V> values;
      if constexpr (!kMerges) {
        values = held_.Read();
      } else if (held_) {
        auto store = std::make_shared<ValueStore<V>>();
        store->values.push_back({keep ? V(*held_) : std::move(*held_)});
        values = {std::move(store), 0, 1};
      }
      if (!keep) held_ = {};
      static_cast<Groups&>(out).Add({KeyFrom<K>(key), std::move(values)});
    }

    void Encode(Encoder& out) const override { joist::Encode(held_, out); }
    void Decode(Decoder& in) override { held_ = joist::Decode<decltype(held_)>(in); }
    std::size_t bytes() const override { return sizeof(*this) + HeapBytes(held_); }

    bool Spill(Spiller& spiller, std::size_t min_bytes) override {
      if constexpr (!kMerges) {
        if (held_.bytes() > min_bytes) held_.Spill(spiller);
        return held_.has_pages();
      }
      return false;
    }

   private:
    void Add(V&& value) {
      if constexpr (!kMerges) {
        held_.Add(std::move(value));
      } else if (held_) {
        merge_(*held_, value);
      } else {
        held_.emplace(std::move(value));
      }
    }

    const Merge& merge_;
    std::conditional_t<kMerges, std::optional<V>, Bag<V>> held_;
  };

  std::unique_ptr<GroupedValues> NewValues() const override {
    return std::unique_ptr<GroupedValues>(new Values(merge_));
  }

  std::int64_t WeightOf(AnyBatch& batch, std::size_t index) const override {
    return Weight(static_cast<Pairs&>(batch)[index].value);
  }

  template <class Visit>
  static void ForEachPair(std::span<const std::unique_ptr<AnyBatch>> batches,
                          const std::uint32_t* id, Visit visit) {
    for (const auto& batch : batches) {
      static_cast<Pairs&>(*batch).ForEach(
          [&](std::size_t /*index*/, KV<K, V>&& pair) { visit(*id++, pair); });
    }
  }

  bool merges() const override { return kMerges; }

  void Compact(std::span<const std::unique_ptr<AnyBatch>> batches,
               std::span<const std::uint32_t> ids, AnyBatch& out) const override {
    if constexpr (kMerges) {
      std::vector<void*> firsts;
      ForEachPair(batches, ids.data(), [&](std::uint32_t id, KV<K, V>& pair) {
        id < firsts.size() ? merge_(static_cast<KV<K, V>*>(firsts[id])->value, pair.value)
                           : firsts.push_back(&pair);
      });
      for (void* pair : firsts)
        static_cast<Pairs&>(out).Add(std::move(*static_cast<KV<K, V>*>(pair)));
    }
  }

  void EmitAll(std::span<const std::unique_ptr<AnyBatch>> batches,
               std::span<const std::uint32_t> ids, const KeyColumn& keys, AnyBatch& out,
               const std::function<void()>& flush) const override {
    const auto store = std::make_shared<ValueStore<V>>();
    std::vector<Slot<V>>& values = store->values;
    std::vector<std::size_t> starts;
    if constexpr (kMerges) {
      values.reserve(keys.size());
      ForEachPair(batches, ids.data(), [&](std::uint32_t id, KV<K, V>& pair) {
        id < values.size() ? merge_(values[id].value, pair.value)
                           : values.push_back({std::move(pair.value)});
      });
    } else {
      starts = GroupStarts(ids, keys.size());
      std::vector<std::size_t> next = starts;
      std::vector<void*> sorted(ids.size());
      ForEachPair(batches, ids.data(),
                  [&](std::uint32_t id, KV<K, V>& pair) { sorted[next[id]++] = &pair.value; });
      values.reserve(sorted.size());
      for (std::size_t i = 0; i < sorted.size(); ++i) {
        __builtin_prefetch(sorted[std::min(i + 16, sorted.size() - 1)]);
        values.emplace_back(std::move(*static_cast<V*>(sorted[i])));
      }
    }

    for (std::size_t id = 0; id < keys.size(); ++id) {
      static_cast<Groups&>(out).Add(
          {KeyFrom<K>(keys[id]),
           {store, kMerges ? id : starts[id], kMerges ? id + 1 : starts[id + 1]}});
      if (out.full()) flush();
    }
  }

  Merge merge_;
};

}  // namespace joist::internal
