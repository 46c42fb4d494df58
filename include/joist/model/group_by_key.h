#pragma once

#include <memory>

#include "joist/model/internal/grouper.h"
#include "joist/model/iterable.h"
#include "joist/model/kv.h"
#include "joist/model/pcollection.h"

namespace joist {
namespace internal {

/// Takes ownership of `keys`, `grouper` and `prototype`.
Collection& AddGroupByKey(const AnyCollection& input, const KeyCoder* keys, const Grouper* grouper,
                          const AnyBatch* prototype);

template <class K, class V, class Merge>
PCollection<KV<K, Iterable<V>>> GroupMerging(PCollection<KV<K, V>> input, Merge merge) {
  return {input.pipeline(),
          AddGroupByKey(input, new KeyCoderOf<K, V>, new GrouperOf<K, V, Merge>(std::move(merge)),
                        new Batch<KV<K, Iterable<V>>>)};
}

}  // namespace internal

/// Turns KV<K, V> into a KV<K, Iterable<V>> for each key and window, and for each firing of the
/// trigger. The values are in no particular order.
struct GroupByKey {
  template <class In>
  auto Expand(PCollection<In> input) const {
    if constexpr (internal::IsKeyed<In>()) {
      return internal::GroupMerging(input, internal::KeepAll());
    } else {
      return internal::Invalid();
    }
  }
};

}  // namespace joist
