#pragma once

#include <string>

#include "joist/model/time.h"
#include "joist/values/coder.h"
#include "joist/values/row.h"

namespace joist::internal {

std::string ShowNumber(double number);
std::string ShowText(std::string_view text);

/// Any element, for the message of a failed assertion.
template <class T>
std::string Show(const T& value) {
  const auto list = [](const char* open, const auto& add_all, const char* close) {
    std::string text;
    add_all([&](const auto& item) { text += (text.empty() ? "" : ", ") + Show(item); });
    return open + text + close;
  };
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_floating_point_v<T>) {
    return ShowNumber(value);
  } else if constexpr (Number<T>) {
    return std::to_string(static_cast<long long>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return ShowText(value);
  } else if constexpr (Scalar<T> || std::is_same_v<T, Instant> || std::is_same_v<T, Duration> ||
                       std::is_same_v<T, Window>) {
    return ToString(value);
  } else if constexpr (std::is_same_v<T, Row>) {
    return value.ToJson();
  } else if constexpr (kIsA<T, std::optional>) {
    return value ? Show(*value) : "nullopt";
  } else if constexpr (kIsA<T, std::variant>) {
    return std::visit([](const auto& held) { return Show(held); }, value);
  } else if constexpr (requires { typename T::const_iterator; }) {
    return list(
        "[",
        [&](const auto& add) {
          for (const typename T::value_type& item : value) add(item);
        },
        "]");
  } else if constexpr (!HasOwnCoder<T> && (TupleLike<T> || PlainStruct<T>)) {
    return list(
        "{",
        [&](const auto& add) {
          std::apply([&](const auto&... part) { (add(part), ...); }, Tie(value));
        },
        "}");
  } else {
    Encoder encoded;
    Encode(value, encoded);
    return ShowText(encoded.view());
  }
}

}  // namespace joist::internal
