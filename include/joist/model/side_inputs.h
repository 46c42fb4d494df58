#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "joist/model/elementwise.h"
#include "joist/model/group_by_key.h"
#include "joist/model/internal/view_maker.h"
#include "joist/model/view.h"

// Transforms that turn a collection into a View. An element reads the side input's window that
// matches its own, and waits until that has fired or passed. A later firing replaces the value,
// or in accumulating mode adds to it.
namespace joist {

/// Values by key. Any thread may look them up, and they need not fit in memory.
template <class K, class V>
class MultimapView {
 public:
  MultimapView(const Iterable<KV<K, V>>& pairs, internal::ViewStorage& storage) {
    internal::KeyColumn keys;
    if (pairs.is_paged()) {
      stored_ = storage.NewTable();
      Encoder value;
      for (const KV<K, V>& pair : pairs) {
        keys.Clear();
        keys.Add(pair.key);
        value.Truncate(0);
        Encode(pair.value, value);
        stored_->Add(keys[0], value.view());
      }
      stored_->Seal();
      return;
    }
    std::vector<const V*> values;
    for (const KV<K, V>& pair : pairs) {
      keys.Add(pair.key);
      values.push_back(&pair.value);
    }
    for (const std::size_t position : index_->Build(keys)) {
      values_->values.push_back({*values[position]});
    }
  }

  /// Empty for a key that is not there.
  Iterable<V> Find(const K& key) const {
    thread_local internal::KeyColumn keys;
    keys.Clear();
    keys.Add(key);
    if (!stored_) {
      const auto [begin, end] = index_->Find(keys);
      return {values_, begin, end};
    }
    internal::Bag<V> found;
    stored_->Find(keys[0], [&](std::string_view bytes) {
      Decoder in(bytes);
      found.Add(Decode<V>(in));
    });
    return found.Read();
  }

 private:
  std::shared_ptr<internal::KeyIndex> index_ = std::make_shared<internal::KeyIndex>();
  std::shared_ptr<internal::ValueStore<V>> values_ = std::make_shared<internal::ValueStore<V>>();
  std::shared_ptr<internal::StoredTable> stored_;
};

namespace internal {

/// A value with the index of its pane.
template <class T>
using Fired = KV<std::int64_t, T>;

/// The value of the latest pane, which must have no other. `what` is for that error.
template <class T>
std::optional<T> OnlyLatest(const Iterable<Fired<T>>& values, const char* what) {
  std::optional<T> latest;
  std::int64_t pane = -1;
  std::size_t count = 0;
  for (const Fired<T>& value : values) {
    if (value.key > pane) {
      latest.emplace(value.value);
      pane = value.key;
      count = 0;
    }
    if (value.key == pane) ++count;
  }
  if (count > 1) ThrowSeveral(what, count);
  return latest;
}

}  // namespace internal

/// One value for each key: that of its latest pane.
template <class K, class V>
class MapView {
 public:
  MapView(const Iterable<KV<K, internal::Fired<V>>>& pairs, internal::ViewStorage& storage)
      : all_(pairs, storage) {}

  /// Throws Error for a key that has several values.
  std::optional<V> Find(const K& key) const {
    return internal::OnlyLatest(all_.Find(key), "a key of a map side input");
  }

 private:
  MultimapView<K, internal::Fired<V>> all_;
};

namespace internal {

template <class T>
struct UnderOneKey {
  KV<Unit, T> operator()(T value) const { return {{}, std::move(value)}; }
};

/// `make` turns the values that `key` gives for a window's elements into the side input.
template <class In, class Make, class Key = UnderOneKey<In>>
auto MakeView(PCollection<In> input, Make make, Key key = {}, bool needs_earlier_panes = true) {
  const auto keyed = input | Named("Key", Map(std::move(key)));
  using T = typename decltype(keyed)::Element::Value;
  using V = std::invoke_result_t<const Make&, const Iterable<T>&, ViewStorage&>;
  using Panes = Batch<KV<Unit, Iterable<T>>>;

  struct Maker final : ViewMaker {
    explicit Maker(Make make) : make(std::move(make)) {}
    std::shared_ptr<const void> MakeValue(AnyBatch* pane, ViewStorage& storage) const override {
      const Iterable<T> values = pane ? static_cast<Panes&>(*pane)[0].value : Iterable<T>();
      return std::make_shared<const V>(make(values, storage));
    }
    bool IsPaged(AnyBatch& pane) const override {
      return static_cast<Panes&>(pane)[0].value.is_paged();
    }
    Make make;
  };

  PrepareForView(keyed, needs_earlier_panes);
  return View<V>(AddView(keyed | GroupByKey(), new Maker(std::move(make))));
}

}  // namespace internal

/// The only element. With none, it is the value given here, and without that an error.
template <class Fallback = void>
class AsSingleton {
 public:
  AsSingleton() = default;
  template <class T>
  explicit AsSingleton(T fallback) : fallback_(std::move(fallback)) {}

  template <class T>
  View<T> Expand(PCollection<T> input) const {
    using namespace internal;
    std::optional<T> fallback;
    if constexpr (!std::is_void_v<Fallback>) fallback.emplace(fallback_);
    const auto make = [fallback](const Iterable<Fired<T>>& values, ViewStorage& /*storage*/) -> T {
      if (!values.empty()) return *OnlyLatest(values, "a singleton side input");
      if (!fallback) throw Error("a singleton side input is empty; give AsSingleton a default");
      return *fallback;
    };
    const auto key = [](T value, Pane pane) {
      return KV<Unit, Fired<T>>{{}, {pane.index, std::move(value)}};
    };
    return MakeView(input, make, key, /*needs_earlier_panes=*/!input.node().grouped);
  }

 private:
  std::conditional_t<std::is_void_v<Fallback>, Unit, Fallback> fallback_;
};

template <class T>
AsSingleton(T) -> AsSingleton<internal::Owned<T>>;

/// Every element, as an Iterable<T>, which need not fit in memory.
struct AsIterable {
  template <class T>
  View<Iterable<T>> Expand(PCollection<T> input) const {
    return internal::MakeView(
        input, [](const Iterable<T>& values, internal::ViewStorage&) { return values; });
  }
};

/// Every element, as a std::vector<T> in memory.
struct AsList {
  template <class T>
  View<std::vector<T>> Expand(PCollection<T> input) const {
    return internal::MakeView(
        input, [](const Iterable<T>& values, internal::ViewStorage&) { return values.ToVector(); });
  }
};

/// KV<K, V> as a MapView<K, V>.
struct AsMap {
  template <class K, class V>
  View<MapView<K, V>> Expand(PCollection<KV<K, V>> input) const {
    using Entry = KV<K, internal::Fired<V>>;
    return internal::MakeView(
        input,
        [](const Iterable<Entry>& pairs, internal::ViewStorage& storage) {
          return MapView<K, V>(pairs, storage);
        },
        [](KV<K, V>&& pair, Pane pane) {
          return KV<Unit, Entry>{{}, {std::move(pair.key), {pane.index, std::move(pair.value)}}};
        });
  }
};

/// KV<K, V> as a MultimapView<K, V>.
struct AsMultimap {
  template <class K, class V>
  View<MultimapView<K, V>> Expand(PCollection<KV<K, V>> input) const {
    return internal::MakeView(input,
                              [](const Iterable<KV<K, V>>& pairs, internal::ViewStorage& storage) {
                                return MultimapView<K, V>(pairs, storage);
                              });
  }
};

}  // namespace joist
