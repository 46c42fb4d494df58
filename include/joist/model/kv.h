#pragma once

#include <compare>
#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

#include "joist/model/time.h"

namespace joist {

template <class K, class V>
struct KV;

namespace internal {

template <class T>
struct OwnerOf {
  using Type = std::conditional_t<std::is_same_v<T, std::string_view> ||
                                      std::is_same_v<std::decay_t<T>, const char*>,
                                  std::string, T>;
};

/// The type that a collection keeps for a value that a function returns.
template <class T>
using Owned = typename OwnerOf<std::remove_cvref_t<T>>::Type;

template <class K, class V>
struct OwnerOf<KV<K, V>> {
  using Type = KV<Owned<K>, Owned<V>>;
};

}  // namespace internal

template <class K, class V>
struct KV {
  using Key = K;
  using Value = V;

  K key;
  V value;

  auto operator<=>(const KV&) const = default;

  /// So that a function may return `KV{word, 1}` for a word that it took as a view.
  template <std::same_as<internal::Owned<KV>> Owner>
  operator Owner() const
    requires(!std::is_same_v<Owner, KV>)
  {
    return {internal::Owned<K>(key), internal::Owned<V>(value)};
  }
};

template <class K, class V>
KV(K, V) -> KV<K, V>;

template <class T>
struct Timestamped {
  T value;
  Instant timestamp;

  auto operator<=>(const Timestamped&) const = default;
};

/// A value that says nothing: the element of Impulse, and the key of a global grouping.
struct Unit {
  auto operator<=>(const Unit&) const = default;
};

}  // namespace joist
