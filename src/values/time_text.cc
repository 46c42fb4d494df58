// The text of DATE, TIME, DATETIME and TIMESTAMP.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/time.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "values/civil.h"
#include "values/ranges.h"
#include "values/scalar_text.h"

namespace joist {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr Problem kNotTimestamp = "is not a TIMESTAMP such as 2024-12-31 23:59:00+01:00";
constexpr Problem kTooFine = "has digits beyond the microsecond";

// Reads `AA-BB-CC` from eight bytes at once.
template <char Separator>
[[gnu::always_inline]] inline bool ReadPairs(const char* text, int& a, int& b, int& c) {
  constexpr std::uint64_t kAllZeros = 0x3030'0030'3000'3030 | Separator * 0x0000'0100'0001'0000;
  constexpr std::uint64_t kHeadroom = 0x7676'7F76'767F'7676;  // 0-9 in digits, 0 in separators
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof(bytes));
  bytes ^= kAllZeros;
  const std::uint64_t pairs = bytes * 10 + (bytes >> 8);
  a = static_cast<std::uint8_t>(pairs);
  b = static_cast<std::uint8_t>(pairs >> 24);
  c = static_cast<std::uint8_t>(pairs >> 48);
  return (((bytes + kHeadroom) | bytes) & 0x8080'8080'8080'8080) == 0;
}

// Reads the parts of a date and time from left to right. Each tries fixed positions first.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {
    if (at_ == end_ || (*at_ > ' ' && end_[-1] > ' ')) [[likely]] {
      return;
    }
    text = absl::StripAsciiWhitespace(text);
    at_ = text.data();
    end_ = at_ + text.size();
  }

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }

  /// Why the text failed: `malformed`, unless something more telling is known.
  Problem Explain(Problem malformed) const { return too_fine_ ? kTooFine : malformed; }

  [[gnu::always_inline]] bool ReadDate(Date& date) {
    int year = 0, month = 0, day = 0;
    if (end_ - at_ >= 10 && ReadPairs<'-'>(at_ + 2, year, month, day) && IsDigit(at_[0]) &&
        IsDigit(at_[1])) [[likely]] {
      year += (at_[0] - '0') * 1000 + (at_[1] - '0') * 100;
      at_ += 10;
    } else {
      if (!ReadNumber(4, 4, year)) return false;
      const char separator = !done() && *at_ == '/' ? '/' : '-';
      if (!Take(separator) || !ReadNumber(1, 2, month)) return false;
      if (!Take(separator) || !ReadNumber(1, 2, day)) return false;
    }
    return ToDate({year, month, day}, date);
  }

  [[gnu::always_inline]] bool ReadTime(Time& time) {
    CivilTime parts;
    if (end_ - at_ >= 8 && ReadPairs<':'>(at_, parts.hour, parts.minute, parts.second)) [[likely]] {
      at_ += 8;
    } else {
      parts.second = 0;
      if (!ReadNumber(1, 2, parts.hour) || !Take(':')) return false;
      if (!ReadNumber(1, 2, parts.minute)) return false;
      if (!Take(':')) return ToTime(parts, time);
      if (!ReadNumber(1, 2, parts.second)) return false;
    }
    return (!Take('.') || ReadFraction(parts.micro)) && ToTime(parts, time);
  }

  [[gnu::always_inline]] bool ReadDateTime(std::int64_t& micros) {
    Date date;
    Time time;
    if (!ReadDate(date)) return false;
    if (end_ - at_ > 1 && (*at_ == ' ' || (*at_ | 0x20) == 't') && IsDigit(at_[1])) {
      ++at_;
      if (!ReadTime(time)) return false;
    }
    micros = date.days * kMicrosPerDay + time.micros;
    return true;
  }

  /// `+H`, `+HH:MM` or `+HHMM`, to the end.
  bool ReadOffset(std::int64_t& micros) {
    const bool west = Take('-');
    int hours = 0, minutes = 0;
    if ((!west && !Take('+')) || !ReadNumber(1, 2, hours)) return false;
    if ((Take(':') || !done()) && !ReadNumber(2, 2, minutes)) return false;
    micros = (hours * kMicrosPerHour + minutes * kMicrosPerMinute) * (west ? -1 : 1);
    return done() && hours <= 14 && minutes < 60;
  }

 private:
  bool Take(char mark) {
    if (done() || *at_ != mark) return false;
    ++at_;
    return true;
  }

  [[gnu::always_inline]] bool ReadNumber(int fewest_digits, int most_digits, int& number) {
    int digits = 0;
    for (number = 0; digits < most_digits && !done() && IsDigit(*at_); ++digits) {
      number = number * 10 + (*at_++ - '0');
    }
    return digits >= fewest_digits;
  }

  [[gnu::always_inline]] bool ReadFraction(int& micros) {
    static constexpr int kUnits[] = {0, 100'000, 10'000, 1000, 100, 10, 1};
    const char* const first = at_;
    if (!ReadNumber(1, 6, micros)) return false;
    micros *= kUnits[at_ - first];
    for (; !done() && IsDigit(*at_); ++at_) too_fine_ |= *at_ != '0';
    return !too_fine_;
  }

  const char* at_;
  const char* end_;
  bool too_fine_ = false;
};

// Abseil opens a zone's name as a path, so only what looks like one of the database's gets there.
bool LooksLikeZoneName(std::string_view name) {
  return name.size() < 64 && absl::ascii_isupper(name[0]) &&
         std::ranges::all_of(
             name,
             [](char c) {
               return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' || c == '+';
             });
}

// Moves wall-clock `micros` to UTC.
[[gnu::noinline]] Problem ApplyZone(std::string_view zone, std::int64_t& micros) {
  zone = absl::StripLeadingAsciiWhitespace(zone);
  if (absl::EqualsIgnoreCase(zone, "Z") || absl::EqualsIgnoreCase(zone, "UTC")) return nullptr;
  if (zone.starts_with("UTC+") || zone.starts_with("UTC-")) zone.remove_prefix(3);
  if (std::int64_t offset = 0; Scanner(zone).ReadOffset(offset)) {
    micros -= offset;
    return nullptr;
  }
  if (zone.empty() || !LooksLikeZoneName(zone)) return kNotTimestamp;
  absl::TimeZone rules;
  if (!absl::LoadTimeZone(zone, &rules)) return "is not a TIMESTAMP: its time zone is unknown";
  const std::int64_t seconds = absl::ToUnixSeconds(absl::FromUnixMicros(micros));
  const absl::Time instant = rules.At(absl::CivilSecond(1970) + seconds).pre;
  micros += (absl::ToUnixSeconds(instant) - seconds) * kMicrosPerSecond;
  return nullptr;
}

// Whether these seconds since 1970 read as YYYYMMDD, which is what the writer more likely meant.
bool LooksLikeCompactDate(std::int64_t micros) {
  const std::int64_t seconds = micros / kMicrosPerSecond;
  if (micros % kMicrosPerSecond != 0 || seconds < 1900'00'00 || seconds >= 2100'00'00) return false;
  const auto digits = static_cast<int>(seconds);
  Date date;
  return ToDate({digits / 10'000, digits / 100 % 100, digits % 100}, date);
}

char* WritePair(int value, char* out) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
  return out + 2;
}

char* WriteDateTime(std::int64_t micros, char separator, char* out) {
  const auto [date, time] = SplitDateTime({micros});
  out = WriteScalar(date, out);
  *out++ = separator;
  return WriteScalar(time, out);
}

// What shows of a value that its type does not allow, in the message that refuses it.
char* WriteRaw(std::int64_t count, std::string_view unit, char* out) {
  return std::ranges::copy(unit, WriteScalar(count, out)).out;
}

}  // namespace

Problem ParseText(std::string_view text, Date& value) {
  Scanner scanner(text);
  if (scanner.ReadDate(value) && scanner.done() && InRange(value)) return nullptr;
  return "is not a DATE such as 2024-12-31";
}

Problem ParseText(std::string_view text, Time& value) {
  Scanner scanner(text);
  if (scanner.ReadTime(value) && scanner.done()) return nullptr;
  return scanner.Explain("is not a TIME such as 23:59:00");
}

Problem ParseText(std::string_view text, DateTime& value) {
  Scanner scanner(text);
  if (scanner.ReadDateTime(value.micros) && scanner.done() && InRange(value)) return nullptr;
  return scanner.Explain("is not a DATETIME such as 2024-12-31 23:59:00, with no zone");
}

Problem ParseText(std::string_view text, Timestamp& value) {
  Scanner scanner(text);
  if (scanner.ReadDateTime(value.micros)) [[likely]] {
    const std::string_view zone = scanner.rest();
    if (!zone.empty() && zone != "Z" && zone != " UTC" && zone != "+00" && zone != "+00:00") {
      if (const Problem problem = ApplyZone(zone, value.micros)) return problem;
    }
  } else if (!ParseScaled(text, 6, value.micros)) {
    return scanner.Explain(kNotTimestamp);
  } else if (LooksLikeCompactDate(value.micros)) {
    return "is not a TIMESTAMP: it could be a date or seconds since 1970";
  }
  return InRange(value) ? nullptr : "is outside the range of TIMESTAMP, the years 1 to 9999";
}

char* WriteScalar(Date value, char* out) {
  if (!InRange(value)) return WriteRaw(value.days, " days from 1970", out);
  const CivilDate date = ToCivil(value);
  out = WritePair(date.year % 100, WritePair(date.year / 100, out));
  *out++ = '-';
  out = WritePair(date.month, out);
  *out++ = '-';
  return WritePair(date.day, out);
}

char* WriteScalar(Time value, char* out) {
  if (!InRange(value)) return WriteRaw(value.micros, " microseconds", out);
  const CivilTime time = ToCivil(value);
  out = WritePair(time.hour, out);
  *out++ = ':';
  out = WritePair(time.minute, out);
  *out++ = ':';
  out = WritePair(time.second, out);
  if (time.micro == 0) return out;
  *out++ = '.';
  out = WritePair(time.micro / 10'000, out);
  return WritePair(time.micro % 100, WritePair(time.micro / 100 % 100, out));
}

char* WriteScalar(DateTime value, char* out) {
  if (!InRange(value)) return WriteRaw(value.micros, " microseconds from 1970", out);
  return WriteDateTime(value.micros, 'T', out);
}

char* WriteScalar(Timestamp value, char* out) {
  if (!InRange(value)) return WriteRaw(value.micros, " microseconds from 1970", out);
  return std::ranges::copy(std::string_view(" UTC"), WriteDateTime(value.micros, ' ', out)).out;
}

}  // namespace joist
