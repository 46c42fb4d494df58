#pragma once

#include <boost/pfr/core.hpp>
#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace joist::internal {

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

/// A struct with public members and no constructors or base classes.
template <class T>
concept PlainStruct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !requires(T value) { std::begin(value); };

template <PlainStruct T>
inline constexpr std::size_t kMemberCount = boost::pfr::tuple_size_v<T>;

template <class T, std::size_t kIndex>
using MemberType = boost::pfr::tuple_element_t<kIndex, T>;

/// Calls `body.operator()<0, 1, ...>()`, to unpack positions in place.
template <std::size_t kCount, class Body>
constexpr decltype(auto) WithIndices(Body&& body) {
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) -> decltype(auto) {
    return body.template operator()<kIndex...>();
  }(std::make_index_sequence<kCount>());
}

}  // namespace joist::internal
