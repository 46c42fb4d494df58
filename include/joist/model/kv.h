#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <type_traits>

#include "joist/model/time.h"

namespace joist {
namespace internal {

/// The type that a collection keeps for a value that a function returns.
template <class T>
using Owned = std::conditional_t<std::is_convertible_v<T, std::string_view>, std::string,
                                 std::remove_cvref_t<T>>;

}  // namespace internal

template <class K, class V>
struct KV {
  using Key = K;
  using Value = V;

  K key;
  V value;

  auto operator<=>(const KV&) const = default;
};

template <class K, class V>
KV(K, V) -> KV<internal::Owned<K>, internal::Owned<V>>;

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
