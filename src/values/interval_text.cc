// The two spellings of INTERVAL: `Y-M D H:M:S[.F]` and ISO 8601's `P1Y2M3DT4H5M6S`.
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "values/ranges.h"
#include "values/scalar_text.h"

namespace joist {
namespace {

// Wide enough that no sum of parts overflows before the range is checked.
struct Parts {
  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;
};

bool Take(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

int TakeSign(std::string_view& text) { return !Take(text, '+') && Take(text, '-') ? -1 : 1; }

// Takes an unsigned number, as a count of 10^-scale.
bool TakeNumber(std::string_view& text, int scale, std::int64_t& number) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  text.remove_prefix(digits.size());
  return ParseScaled(digits, scale, number);
}

bool TakeClock(std::string_view& text, std::int64_t hours, Int128& micros) {
  std::int64_t minutes = 0;
  std::int64_t rest = 0;
  if (!TakeNumber(text, 0, minutes) || !Take(text, ':') || !TakeNumber(text, 6, rest)) return false;
  micros = Int128{hours} * kMicrosPerHour + Int128{minutes} * kMicrosPerMinute + rest;
  return minutes < 60 && rest < kMicrosPerMinute;
}

// Of the groups `Y-M`, `D` and `H:M:S`, the first or the last may stand alone or with `D`.
bool ReadGroups(std::string_view text, Parts& parts) {
  int groups = 0;  // one bit for each, in that order
  do {
    const int sign = TakeSign(text);
    std::int64_t first = 0;
    if (!TakeNumber(text, 0, first)) return false;
    if (groups == 0 && Take(text, '-')) {
      std::int64_t months = 0;
      if (!TakeNumber(text, 0, months) || months > 11) return false;
      parts.months = sign * (Int128{first} * 12 + months);
      groups = 1;
    } else if (Take(text, ':')) {
      if (!TakeClock(text, first, parts.micros)) return false;
      parts.micros *= sign;
      return text.empty();
    } else if (groups < 2) {
      parts.days = sign * Int128{first};
      groups |= 2;
    } else {
      return false;
    }
  } while (Take(text, ' '));
  return text.empty() && groups != 2;
}

// What follows the P.
bool ReadIso8601(std::string_view text, int overall_sign, Parts& parts) {
  struct Unit {
    char letter;
    int scale;
    std::int64_t factor;
    Int128 Parts::* part;
  };
  constexpr Unit kUnits[] = {{'Y', 0, 12, &Parts::months},
                             {'M', 0, 1, &Parts::months},
                             {'W', 0, 7, &Parts::days},
                             {'D', 0, 1, &Parts::days},
                             {'H', 0, kMicrosPerHour, &Parts::micros},
                             {'M', 0, kMicrosPerMinute, &Parts::micros},
                             {'S', 6, 1, &Parts::micros}};
  bool has_unit = false;
  for (const Unit& unit : kUnits) {
    if (unit.letter == 'H' && !Take(text, 'T')) break;
    std::string_view rest = text;
    const int sign = overall_sign * TakeSign(rest);
    std::int64_t count = 0;
    if (!TakeNumber(rest, unit.scale, count) || !Take(rest, unit.letter)) continue;
    parts.*unit.part += sign * Int128{count} * unit.factor;
    has_unit = true;
    text = rest;
  }
  return has_unit && text.empty();
}

bool Within(Int128 value, std::int64_t most) { return -most <= value && value <= most; }

// The hours, minutes and seconds of a magnitude.
struct Clock {
  explicit Clock(std::int64_t micros)
      : hours(std::abs(micros / kMicrosPerHour)),
        minutes(std::abs(micros / kMicrosPerMinute % 60)) {
    AppendText(Numeric{std::abs(micros % kMicrosPerMinute) * Int128{1000}}, seconds);
  }

  std::int64_t hours;
  std::int64_t minutes;
  std::string seconds;
};

std::string_view SignOf(std::int64_t value) { return value < 0 ? "-" : ""; }

}  // namespace

Problem ParseText(std::string_view text, Interval& value) {
  text = absl::StripAsciiWhitespace(text);
  std::string_view after_sign = text;
  const int sign = TakeSign(after_sign);
  Parts parts;
  if (!(Take(after_sign, 'P') ? ReadIso8601(after_sign, sign, parts) : ReadGroups(text, parts))) {
    return "is not an INTERVAL such as 1-2 3 4:5:6 or P1Y2M3DT4H";
  }
  if (!Within(parts.months, kMostIntervalMonths) || !Within(parts.days, kMostIntervalDays) ||
      !Within(parts.micros, kMostIntervalMicros)) {
    return "is outside the range of INTERVAL";
  }
  value = {static_cast<std::int32_t>(parts.months), static_cast<std::int32_t>(parts.days),
           static_cast<std::int64_t>(parts.micros)};
  return nullptr;
}

char* WriteScalar(const Interval& value, char* out) {
  const Clock clock(value.micros);
  return fmt::format_to(out, "{}{}-{} {} {}{}:{}:{}", SignOf(value.months),
                        std::abs(value.months / 12), std::abs(value.months % 12), value.days,
                        SignOf(value.micros), clock.hours, clock.minutes, clock.seconds);
}

std::string ToIso8601(const Interval& value) {
  const Clock clock(value.micros);
  const int sign = value.micros < 0 ? -1 : 1;
  return fmt::format("P{}Y{}M{}DT{}H{}M{}{}S", value.months / 12, value.months % 12, value.days,
                     sign * clock.hours, sign * clock.minutes,
                     SignOf(value.micros % kMicrosPerMinute), clock.seconds);
}

}  // namespace joist
