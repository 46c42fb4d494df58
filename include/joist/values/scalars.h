#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "joist/values/schema.h"

// C++ types for the BigQuery types that the language lacks. BOOL, INT64, FLOAT64 and STRING are
// bool, std::int64_t, double and std::string.
namespace joist {

__extension__ using Int128 = __int128;

struct Date {
  static constexpr Type kType = Type::kDate;
  std::int32_t days = 0;  ///< since 1970-01-01
  auto operator<=>(const Date&) const = default;
};

struct Time {
  static constexpr Type kType = Type::kTime;
  std::int64_t micros = 0;  ///< since midnight
  auto operator<=>(const Time&) const = default;
};

/// A date and time of day in no time zone.
struct DateTime {
  static constexpr Type kType = Type::kDateTime;
  std::int64_t micros = 0;  ///< since 1970-01-01T00:00:00
  auto operator<=>(const DateTime&) const = default;
};

struct Timestamp {
  static constexpr Type kType = Type::kTimestamp;
  std::int64_t micros = 0;  ///< since 1970-01-01T00:00:00Z
  auto operator<=>(const Timestamp&) const = default;
};

struct Numeric {
  static constexpr Type kType = Type::kNumeric;
  Int128 billionths = 0;
  auto operator<=>(const Numeric&) const = default;
};

struct BigNumeric {
  static constexpr Type kType = Type::kBigNumeric;
  std::array<std::uint64_t, 4> words{};  ///< value x 10^38, two's complement, lowest word first
  bool operator==(const BigNumeric&) const = default;
};

struct Interval {
  static constexpr Type kType = Type::kInterval;
  std::int32_t months = 0;
  std::int32_t days = 0;
  std::int64_t micros = 0;
  bool operator==(const Interval&) const = default;
};

struct Bytes {
  static constexpr Type kType = Type::kBytes;
  std::string data;
  auto operator<=>(const Bytes&) const = default;
};

struct Json {
  static constexpr Type kType = Type::kJson;
  std::string text;
  auto operator<=>(const Json&) const = default;
};

struct Geography {
  static constexpr Type kType = Type::kGeography;
  std::string text;  ///< WKT or GeoJSON
  auto operator<=>(const Geography&) const = default;
};

/// From `start` up to, and without, `end`. An absent bound is unbounded.
template <class T>
struct Range {
  std::optional<T> start;
  std::optional<T> end;
  bool operator==(const Range&) const = default;
};

/// One of the types above that has a `kType`.
template <class T>
concept Scalar = std::is_same_v<decltype(T::kType), const Type>;

/// Reads a value as a file load would: `Parse<Date>("2025-03-01")`. Throws Error.
template <Scalar T>
T Parse(std::string_view text);

/// The spelling that exports use, which Parse reads back.
template <Scalar T>
std::string ToString(const T& value);

}  // namespace joist
