#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <string>
#include <tuple>
#include <variant>

#include "joist/values/scalars.h"
#include "joist/values/traits.h"
#include "joist/values/wire.h"

namespace joist {

/// How a value becomes bytes when it spills or leaves the process. Numbers, enums, strings,
/// durations, optionals, tuples, variants, standard containers and plain structs of those have a
/// coder already, and types that Beam has a standard coder for are encoded as Beam nests them.
///
/// For another type, specialize this with
///
///     static void Encode(const T& value, Encoder& out);
///     static T Decode(Decoder& in);
///     static std::size_t HeapBytes(const T& value);  // optional: memory held beyond sizeof(T)
///
/// Two keys are equal when their bytes are, so equal keys must encode alike.
template <class T>
struct Coder {
  using Derived = void;  // marks a coder that comes from the type's shape
};

namespace internal {

template <class T>
concept HasOwnCoder = !requires { typename Coder<T>::Derived; };

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Int128>;

template <class T>
concept Chrono = kIsA<T, std::chrono::duration> || kIsA<T, std::chrono::time_point>;

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept Container = requires(T container, typename T::value_type item) {
  container.size();
  container.insert(container.end(), std::move(item));
};

/// A container's item, without the const of a map's key.
template <class T>
struct ItemOf {
  using Type = typename T::value_type;
};
template <class T>
  requires requires { typename T::mapped_type; }
struct ItemOf<T> {
  using Type = std::pair<typename T::key_type, typename T::mapped_type>;
};

/// The members of a tuple or plain struct, as a tuple of references.
template <class T>
constexpr auto Tie(T& value) {
  if constexpr (TupleLike<std::remove_const_t<T>>) {
    return std::apply([](auto&... member) { return std::tie(member...); }, value);
  } else {
    return boost::pfr::structure_tie(value);
  }
}

template <class T, std::size_t kIndex>
using PartType =
    std::remove_cvref_t<std::tuple_element_t<kIndex, decltype(Tie(std::declval<T&>()))>>;

template <class T>
inline constexpr std::size_t kPartCount = std::tuple_size_v<decltype(Tie(std::declval<T&>()))>;

/// `Enclosing` ends the search in a struct that holds a container of itself.
template <class T, bool kAsKey, class... Enclosing>
consteval bool HasCoder() {
  if constexpr (HasOwnCoder<T> || Number<T> || Chrono<T> || (std::is_same_v<T, Enclosing> || ...)) {
    return true;
  } else if constexpr (kIsA<T, std::optional>) {
    return HasCoder<typename T::value_type, kAsKey, Enclosing...>();
  } else if constexpr (Container<T>) {
    constexpr bool kUnordered = requires { typename T::hasher; };
    return !(kAsKey && kUnordered) && HasCoder<typename ItemOf<T>::Type, kAsKey, Enclosing...>();
  } else if constexpr (kIsA<T, std::variant>) {
    return WithIndices<std::variant_size_v<T>>([]<std::size_t... kIndex>() {
      return (HasCoder<std::variant_alternative_t<kIndex, T>, kAsKey, Enclosing...>() && ...);
    });
  } else if constexpr (TupleLike<T> || PlainStruct<T>) {
    return WithIndices<kPartCount<T>>([]<std::size_t... kIndex>() {
      return (HasCoder<PartType<T, kIndex>, kAsKey, T, Enclosing...>() && ...);
    });
  } else {
    return false;
  }
}

}  // namespace internal

/// A type that can be an element, a key, an accumulator or state.
template <class T>
concept Codable = internal::HasCoder<T, false>();

/// A type whose equal values have equal bytes, which rules out unordered containers.
template <class T>
concept Groupable = internal::HasCoder<T, true>();

template <class T>
void Encode(const T& value, Encoder& out) {
  using namespace internal;
  if constexpr (HasOwnCoder<T>) {
    Coder<T>::Encode(value, out);
  } else if constexpr (std::is_floating_point_v<T>) {
    out.Fixed(__builtin_bswap64(std::bit_cast<std::uint64_t>(static_cast<double>(value))));
  } else if constexpr (std::is_same_v<T, Int128> || Chrono<T>) {
    out.Fixed(value);
  } else if constexpr (Number<T>) {
    out.Varint(static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.Sized(value);
  } else if constexpr (kIsA<T, std::optional>) {
    out.Fixed(value.has_value());
    if (value) Encode(*value, out);
  } else if constexpr (Container<T>) {
    out.Fixed(__builtin_bswap32(static_cast<std::uint32_t>(value.size())));
    for (const typename T::value_type& item : value) Encode(item, out);
  } else if constexpr (kIsA<T, std::variant>) {
    out.Varint(value.index());
    std::visit([&](const auto& held) { Encode(held, out); }, value);
  } else {
    std::apply([&](const auto&... member) { (Encode(member, out), ...); }, Tie(value));
  }
}

template <class T>
T Decode(Decoder& in) {
  using namespace internal;
  if constexpr (HasOwnCoder<T>) {
    return Coder<T>::Decode(in);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(__builtin_bswap64(in.Fixed<std::uint64_t>())));
  } else if constexpr (std::is_same_v<T, Int128> || Chrono<T>) {
    return in.Fixed<T>();
  } else if constexpr (Number<T>) {
    return static_cast<T>(in.Varint());
  } else if constexpr (std::is_same_v<T, std::string>) {
    return std::string(in.Sized());
  } else if constexpr (kIsA<T, std::optional>) {
    if (in.Varint() == 0) return std::nullopt;
    return T(std::in_place, Decode<typename T::value_type>(in));
  } else if constexpr (Container<T>) {
    T items;
    for (std::uint32_t left = __builtin_bswap32(in.Fixed<std::uint32_t>()); left > 0; --left) {
      items.insert(items.end(), Decode<typename ItemOf<T>::Type>(in));
    }
    return items;
  } else if constexpr (kIsA<T, std::variant>) {
    const std::uint64_t index = in.Varint();
    if (index >= std::variant_size_v<T>) Decoder::ThrowDamaged();
    return WithIndices<std::variant_size_v<T>>([&]<std::size_t... kIndex>() {
      constexpr std::array kDecoders{+[](Decoder& from) {
        return T(std::in_place_index<kIndex>, Decode<std::variant_alternative_t<kIndex, T>>(from));
      }...};
      return kDecoders[index](in);
    });
  } else {
    // Braces run the decoders from left to right.
    return WithIndices<kPartCount<T>>(
        [&]<std::size_t... kIndex>() { return T{Decode<PartType<T, kIndex>>(in)...}; });
  }
}

namespace internal {

/// Has each part of a value that shares a larger whole, as an Iterable of a group does, copy its
/// own part. So a value that is kept holds no more memory than HeapBytes says.
template <class T>
void Unshare(T& value) {
  if constexpr (requires { Coder<T>::Unshare(value); }) {
    Coder<T>::Unshare(value);
  } else if constexpr (std::is_const_v<T> || HasOwnCoder<T> || std::is_trivially_copyable_v<T>) {
    return;
  } else if constexpr (kIsA<T, std::optional>) {
    if (value) Unshare(*value);
  } else if constexpr (Container<T>) {
    if constexpr (!std::is_trivially_copyable_v<typename T::value_type>) {
      for (auto& item : value) Unshare(item);
    }
  } else if constexpr (kIsA<T, std::variant>) {
    std::visit([](auto& held) { Unshare(held); }, value);
  } else {
    std::apply([](auto&... member) { (Unshare(member), ...); }, Tie(value));
  }
}

}  // namespace internal

/// About how much memory a value holds beyond its own size.
template <class T>
std::size_t HeapBytes(const T& value) {
  using namespace internal;
  if constexpr (requires { Coder<T>::HeapBytes(value); }) {
    return Coder<T>::HeapBytes(value);
  } else if constexpr (HasOwnCoder<T> || std::is_trivially_copyable_v<T>) {
    return 0;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.capacity() < sizeof(T) / 2 ? 0 : value.capacity() + 16;
  } else if constexpr (kIsA<T, std::optional>) {
    return value ? HeapBytes(*value) : 0;
  } else if constexpr (Container<T>) {
    using Item = typename T::value_type;
    constexpr std::size_t kNodeBytes = kIsA<T, std::vector> ? 0 : 32;
    std::size_t total = value.size() * (sizeof(Item) + kNodeBytes);
    if constexpr (!std::is_trivially_destructible_v<Item>) {
      for (const Item& item : value) total += HeapBytes(item);
    }
    return total;
  } else if constexpr (kIsA<T, std::variant>) {
    return std::visit([](const auto& held) { return HeapBytes(held); }, value);
  } else {
    return std::apply([](const auto&... member) { return (HeapBytes(member) + ... + 0); },
                      Tie(value));
  }
}

}  // namespace joist
