#pragma once

#include <cstdint>

#include "joist/values/scalars.h"

// Which values BigQuery's types allow.
namespace joist {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr std::int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr std::int64_t kMicrosPerDay = 24 * kMicrosPerHour;

inline constexpr Date kFirstDate{-719'162};  // 0001-01-01
inline constexpr Date kLastDate{2'932'896};  // 9999-12-31
inline constexpr std::int64_t kFirstMicros = kFirstDate.days * kMicrosPerDay;
inline constexpr std::int64_t kLastMicros = (kLastDate.days + 1) * kMicrosPerDay - 1;

inline constexpr int kNumericScale = 9;
inline constexpr int kBigNumericScale = 38;
inline constexpr Int128 kLargestNumeric =
    Int128{10'000'000'000'000'000'000U} * Int128{10'000'000'000'000'000'000U} - 1;

inline constexpr std::int64_t kMostIntervalMonths = 120'000;
inline constexpr std::int64_t kMostIntervalDays = 3'660'000;
inline constexpr std::int64_t kMostIntervalMicros = 87'840'000 * kMicrosPerHour;

constexpr bool InRange(Date v) { return kFirstDate.days <= v.days && v.days <= kLastDate.days; }
constexpr bool InRange(Time v) { return 0 <= v.micros && v.micros < kMicrosPerDay; }
constexpr bool InRange(DateTime v) { return kFirstMicros <= v.micros && v.micros <= kLastMicros; }
constexpr bool InRange(Timestamp v) { return InRange(DateTime{v.micros}); }
constexpr bool InRange(Numeric v) {
  return -kLargestNumeric <= v.billionths && v.billionths <= kLargestNumeric;
}

}  // namespace joist
