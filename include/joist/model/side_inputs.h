#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "joist/model/elementwise.h"
#include "joist/model/group_by_key.h"
#include "joist/model/internal/view_maker.h"
#include "joist/model/view.h"

// Transforms that turn a collection into a View. An element reads the side input's window that
// matches its own, and waits until that has fired or passed. Each later firing replaces the value.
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

  bool has_repeated_key() const {
    return stored_ ? stored_->has_repeated_key() : index_->has_repeated_key();
  }

 private:
  std::shared_ptr<internal::KeyIndex> index_ = std::make_shared<internal::KeyIndex>();
  std::shared_ptr<internal::ValueStore<V>> values_ = std::make_shared<internal::ValueStore<V>>();
  std::shared_ptr<internal::StoredTable> stored_;
};

/// One value for each key.
template <class K, class V>
class MapView {
 public:
  MapView(const Iterable<KV<K, V>>& pairs, internal::ViewStorage& storage) : all_(pairs, storage) {
    if (all_.has_repeated_key()) throw Error("a map side input has a key twice; use AsMultimap");
  }

  std::optional<V> Find(const K& key) const {
    const Iterable<V> values = all_.Find(key);
    return values.empty() ? std::nullopt : std::optional<V>(*values.begin());
  }

 private:
  MultimapView<K, V> all_;
};

namespace internal {

template <class T>
struct UnderOneKey {
  KV<Unit, T> operator()(T value) const { return {{}, std::move(value)}; }
};

/// `make` turns the values that `key` gives for a window's elements into the side input.
template <class In, class Make, class Key = UnderOneKey<In>>
auto MakeView(PCollection<In> input, Make make, Key key = {}) {
  const auto keyed = input | Named("Key", Map(std::move(key)));
  using T = typename decltype(keyed)::Element::Value;
  using V = std::invoke_result_t<const Make&, const Iterable<T>&, ViewStorage&>;

  struct Maker final : ViewMaker {
    explicit Maker(Make make) : make(std::move(make)) {}
    std::shared_ptr<const void> MakeValue(AnyBatch* pane, ViewStorage& storage) const override {
      using Panes = Batch<KV<Unit, Iterable<T>>>;
      const Iterable<T> values = pane ? static_cast<Panes&>(*pane)[0].value : Iterable<T>();
      return std::make_shared<const V>(make(values, storage));
    }
    Make make;
  };

  PrepareForView(keyed);
  return View<V>(AddView(keyed | GroupByKey(), new Maker(std::move(make))));
}

/// Takes values by the index of their pane, since two firings may arrive together.
template <class T>
struct SingletonOf {
  T operator()(const Iterable<KV<std::int64_t, T>>& values, ViewStorage& /*storage*/) const {
    if (values.empty() && fallback) return *fallback;
    std::optional<KV<std::int64_t, T>> latest;
    std::size_t count = 0;
    for (const KV<std::int64_t, T>& value : values) {
      if (!latest || value.key > latest->key) {
        latest = value;
        count = 0;
      }
      if (value.key == latest->key) ++count;
    }
    CheckSingleton(count);
    return std::move(latest->value);
  }

  std::optional<T> fallback;
};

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
    internal::SingletonOf<T> make;
    if constexpr (!std::is_void_v<Fallback>) make.fallback.emplace(fallback_);
    return internal::MakeView(input, std::move(make), [](T value, Pane pane) {
      return KV<Unit, KV<std::int64_t, T>>{{}, {pane.index, std::move(value)}};
    });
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

namespace internal {

template <template <class, class> class Lookup>
struct AsLookup {
  template <class K, class V>
  View<Lookup<K, V>> Expand(PCollection<KV<K, V>> input) const {
    return MakeView(input, [](const Iterable<KV<K, V>>& pairs, ViewStorage& storage) {
      return Lookup<K, V>(pairs, storage);
    });
  }
};

}  // namespace internal

/// KV<K, V> as a MapView<K, V>. A key that occurs twice is an error.
struct AsMap : internal::AsLookup<MapView> {};

/// KV<K, V> as a MultimapView<K, V>.
struct AsMultimap : internal::AsLookup<MultimapView> {};

}  // namespace joist
