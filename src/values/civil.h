#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

#include "joist/values/scalars.h"
#include "values/ranges.h"

// Dates and times as the numbers on a calendar and a clock.
namespace joist {

struct CivilDate {
  int year = 0;
  int month = 0;
  int day = 0;
};

struct CivilTime {
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micro = 0;
};

/// False if there is no such day. The parts are not negative, and month and day are below 256.
[[gnu::always_inline]] inline bool ToDate(CivilDate parts, Date& date) {
  const auto day = std::chrono::year(parts.year) / parts.month / parts.day;
  date.days = static_cast<std::int32_t>(std::chrono::sys_days(day).time_since_epoch().count());
  return day.ok();
}

/// False if there is no such time. The parts are not negative.
inline bool ToTime(CivilTime parts, Time& time) {
  time.micros =
      ((parts.hour * 60 + parts.minute) * 60 + parts.second) * kMicrosPerSecond + parts.micro;
  return parts.hour < 24 && parts.minute < 60 && parts.second < 60 &&
         parts.micro < kMicrosPerSecond;
}

inline CivilDate ToCivil(Date date) {
  const std::chrono::year_month_day day{std::chrono::sys_days(std::chrono::days(date.days))};
  return {static_cast<int>(day.year()), static_cast<int>(static_cast<unsigned>(day.month())),
          static_cast<int>(static_cast<unsigned>(day.day()))};
}

inline CivilTime ToCivil(Time time) {
  const auto seconds = static_cast<int>(time.micros / kMicrosPerSecond);
  return {seconds / 3600, seconds / 60 % 60, seconds % 60,
          static_cast<int>(time.micros % kMicrosPerSecond)};
}

inline std::pair<Date, Time> SplitDateTime(DateTime value) {
  const std::int64_t rest = value.micros % kMicrosPerDay;
  const auto days = static_cast<std::int32_t>(value.micros / kMicrosPerDay);
  if (rest < 0) return {{days - 1}, {rest + kMicrosPerDay}};
  return {{days}, {rest}};
}

}  // namespace joist
