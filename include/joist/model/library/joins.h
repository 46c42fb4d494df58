#pragma once

#include <array>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

#include "joist/model/basics.h"
#include "joist/model/group_by_key.h"
#include "joist/model/internal/hash_join.h"

// Joins of collections of KV that have one key type, and the same windows and trigger.
namespace joist {
namespace internal {

/// Sorts a group of mixed values into one Iterable for each input. Those of a batch share stores.
template <class K, class... Vs>
class SeparateInputs final : public Operator {
  using Mixed = std::variant<Vs...>;

 public:
  using Out = KV<K, std::tuple<Iterable<Vs>...>>;

  explicit SeparateInputs(StepContext& context) : context_(context) {}

  void Receive(AnyBatch& batch) override {
    const Stores stores{std::make_shared<ValueStore<Vs>>()...};
    static_cast<Batch<KV<K, Iterable<Mixed>>>&>(batch).ForEach(
        [&](std::size_t /*index*/, KV<K, Iterable<Mixed>>&& group) {
          out_.Add({std::move(group.key),
                    Separate(group.value, stores, std::index_sequence_for<Vs...>())});
        });
    out_.stamps = std::move(batch.stamps);
    context_.output(0).Receive(out_);
    out_.Clear();
  }

 private:
  using Stores = std::tuple<std::shared_ptr<ValueStore<Vs>>...>;

  template <std::size_t... kIndex>
  typename Out::Value Separate(const Iterable<Mixed>& group, const Stores& stores,
                               std::index_sequence<kIndex...> /*inputs*/) {
    if (group.is_paged()) [[unlikely]] {
      return {SelectPaged<kIndex, Vs>(group)...};
    }
    const std::array begins{std::get<kIndex>(stores)->values.size()...};
    const auto keep = [](const auto* value, auto& store) {
      if (value != nullptr) store->values.emplace_back(*value);
    };
    for (const Mixed& value : group)
      (keep(std::get_if<kIndex>(&value), std::get<kIndex>(stores)), ...);
    return {Iterable<Vs>(std::get<kIndex>(stores), begins[kIndex],
                         std::get<kIndex>(stores)->values.size())...};
  }

  template <std::size_t kIndex, class V>
  [[gnu::cold]] Iterable<V> SelectPaged(const Iterable<Mixed>& group) {
    Bag<V> bag;
    for (const Mixed& value : group) {
      if (const V* own = std::get_if<kIndex>(&value)) bag.Add(*own);
      if (bag.bytes() > context_.memory_allowance() / 4) bag.Spill(context_.spiller());
    }
    return bag.Read();
  }

  StepContext& context_;
  Batch<Out> out_;
};

template <class Mixed, std::size_t kIndex, class K, class V>
PCollection<KV<K, Mixed>> Tagged(PCollection<KV<K, V>> input) {
  return input | Named("Tag", Map([](KV<K, V>&& pair) {
                         return KV<K, Mixed>{std::move(pair.key), Mixed(std::in_place_index<kIndex>,
                                                                        std::move(pair.value))};
                       }));
}

/// Groups the values of all inputs together, each as the alternative of its input's position.
template <class K, class... Vs>
auto GroupMixed(PCollection<KV<K, Vs>>... inputs) {
  return WithIndices<sizeof...(Vs)>([&]<std::size_t... kIndex>() {
           return Flatten(std::vector{Tagged<std::variant<Vs...>, kIndex>(inputs)...});
         }) |
         GroupByKey();
}

}  // namespace internal

/// For each key and window, a tuple with an Iterable of each input's values:
/// `const auto& [orders, refunds] = group.value;`.
template <class K, class... Vs>
auto CoGroupByKey(PCollection<KV<K, Vs>>... inputs) {
  using namespace internal;
  using Op = SeparateInputs<K, Vs...>;
  Pipeline& pipeline = std::get<0>(std::tie(inputs...)).pipeline();
  const Pipeline::Scope scope(pipeline, "CoGroupByKey");
  const auto groups = GroupMixed(inputs...);
  return AddOutput<typename Op::Out>(
      pipeline, AddParDoStep(groups, Step::Kind::kParDo, {}, [](StepContext& context) {
        return std::unique_ptr<Operator>(new Op(context));
      }));
}

template <class Left, class Right>
struct Joined {
  Left left;
  Right right;

  auto operator<=>(const Joined&) const = default;
};

namespace internal {

/// Pairs the two sides of each group. It holds the smaller side a block at a time, and reads the
/// group again for each block, so neither need fit in memory.
template <class Out, bool kKeepsLeft, bool kKeepsRight, class K, class A, class B>
class PairSides {
  using Mixed = std::variant<A, B>;
  using Group = KV<K, Iterable<Mixed>>;

 public:
  void Process(const Group& group, Output<Out>& out) {
    constexpr std::size_t kBlockBytes = 1 << 20;
    std::array<std::size_t, 2> counts{};
    for (const Mixed& value : group.value) ++counts[value.index()];
    const std::size_t held = counts[0] < counts[1] ? 0 : 1;
    std::size_t bytes = 0;
    block_.clear();
    for (const Mixed& value : group.value) {
      if (counts[held] == 0) {
        Emit(group.key, value, nullptr, out);
      } else if (value.index() == held) {
        bytes += sizeof(Mixed) + HeapBytes(block_.emplace_back(value));
        if (bytes < kBlockBytes && block_.size() < counts[held]) continue;
        PairBlock(group, out);
        counts[held] -= block_.size();
        if (counts[held] == 0) return;
        bytes = 0;
        block_.clear();
      }
    }
  }

 private:
  void PairBlock(const Group& group, Output<Out>& out) const {
    for (const Mixed& value : group.value) {
      if (value.index() == block_.front().index()) continue;
      for (const Mixed& other : block_) Emit(group.key, value, &other, out);
    }
  }

  /// `other` is of the other side, or null if that has no value.
  [[gnu::noinline]] static void Emit(const K& key, const Mixed& value, const Mixed* other,
                                     Output<Out>& out) {
    const A* left = std::get_if<0>(value.index() == 0 ? &value : other);
    const B* right = std::get_if<1>(value.index() == 1 ? &value : other);
    if ((left == nullptr && !kKeepsRight) || (right == nullptr && !kKeepsLeft)) return;
    out.EmitResultOf([&] { return Out{key, {Side<kKeepsRight>(left), Side<kKeepsLeft>(right)}}; });
  }

  template <bool kIsOptional, class V>
  static auto Side(const V* value) {
    if constexpr (kIsOptional) {
      return value != nullptr ? std::optional<V>(*value) : std::optional<V>();
    } else {
      return *value;
    }
  }

  std::vector<Mixed> block_;
};

template <bool kKeepsLeft, bool kKeepsRight, class K, class A, class B>
auto Join(std::string_view name, PCollection<KV<K, A>> left, PCollection<KV<K, B>> right) {
  using Out = KV<K, Joined<std::conditional_t<kKeepsRight, std::optional<A>, A>,
                           std::conditional_t<kKeepsLeft, std::optional<B>, B>>>;
  const Pipeline::Scope scope(left.pipeline(), name);
  std::optional<PCollection<Out>> found;
  if constexpr (!kKeepsRight) {
    if (CanBroadcast(left, right)) found = HashJoin<Out, kKeepsLeft, /*kSwaps=*/false>(left, right);
  } else if constexpr (!kKeepsLeft) {
    if (CanBroadcast(left, right)) found = HashJoin<Out, true, /*kSwaps=*/true>(right, left);
  }
  const auto groups = [&] {
    const Pipeline::Scope grouping(left.pipeline(), "CoGroupByKey");
    return GroupMixed(left, right);
  }();
  const PCollection<Out> grouped =
      groups | Named("Pair", ParDo(PairSides<Out, kKeepsLeft, kKeepsRight, K, A, B>()));
  return found ? PCollection<Out>(left.pipeline(), AddEither(*found, grouped)) : grouped;
}

}  // namespace internal

// Each gives a KV<K, Joined> for every pair of values with the same key, window and pane. In an
// outer join, the side that may be missing is a std::optional.
//
// Put the smaller input on the right, or for RightJoin on the left. If it fits in memory, the local
// runner looks up the keys of the other and shuffles neither. FullJoin always shuffles.

template <class K, class A, class B>
auto InnerJoin(PCollection<KV<K, A>> left, PCollection<KV<K, B>> right) {
  return internal::Join<false, false>("InnerJoin", left, right);
}

template <class K, class A, class B>
auto LeftJoin(PCollection<KV<K, A>> left, PCollection<KV<K, B>> right) {
  return internal::Join<true, false>("LeftJoin", left, right);
}

template <class K, class A, class B>
auto RightJoin(PCollection<KV<K, A>> left, PCollection<KV<K, B>> right) {
  return internal::Join<false, true>("RightJoin", left, right);
}

template <class K, class A, class B>
auto FullJoin(PCollection<KV<K, A>> left, PCollection<KV<K, B>> right) {
  return internal::Join<true, true>("FullJoin", left, right);
}

}  // namespace joist
