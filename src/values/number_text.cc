// The text of BOOL, INT64 and FLOAT64.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "values/scalar_text.h"

namespace joist {
namespace {

[[gnu::noinline]] Problem ParseAnyBool(std::string_view text, bool& value) {
  text = absl::StripAsciiWhitespace(text);
  const auto is_text = [&](std::string_view word) { return absl::EqualsIgnoreCase(text, word); };
  constexpr std::string_view kTrue[] = {"1", "true", "t", "yes", "y"};
  constexpr std::string_view kFalse[] = {"0", "false", "f", "no", "n"};
  value = std::ranges::any_of(kTrue, is_text);
  return value || std::ranges::any_of(kFalse, is_text) ? nullptr
                                                       : "is not a BOOL such as true or 0";
}

[[gnu::noinline]] Problem ParseAnyInteger(std::string_view text, std::int64_t& value) {
  if (ParseScaled(text, 0, value)) return nullptr;
  double number = 0;
  if (ParseText(text, number) != nullptr || !std::isfinite(number))
    return "is not an INT64 such as -1234";
  return std::abs(number) >= 0x1p63 ? "is outside the range of INT64"
                                    : "is not an INT64: it has a fraction";
}

[[gnu::noinline]] Problem ParseAnyFloat(std::string_view text, double& value) {
  text = absl::StripAsciiWhitespace(text);
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = fast_float::from_chars(
      begin, end, value,
      fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus);
  if (result.ec == std::errc::invalid_argument || result.ptr != end || text.ends_with(')')) {
    return "is not a FLOAT64 such as -1234.5";
  }
  const bool overflows = result.ec == std::errc::result_out_of_range && value != 0;
  return overflows ? "is outside the range of FLOAT64" : nullptr;
}

char* Write(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

}  // namespace

Problem ParseText(std::string_view text, bool& value) {
  // One comparison serves both words, as which of them comes next is hard to predict.
  if (text.size() - 4 < 2) {
    constexpr std::uint32_t kLowerCase = 0x20202020;
    value = text.size() == 4;
    std::uint32_t head = 0;
    std::uint32_t expected = 0;
    std::memcpy(&head, text.data(), 4);
    std::memcpy(&expected, &"falstrue"[value ? 4 : 0], 4);
    if ((head | kLowerCase) == expected && (text.back() | 0x20) == 'e') return nullptr;
  }
  return ParseAnyBool(text, value);
}

Problem ParseText(std::string_view text, std::int64_t& value) {
  constexpr std::size_t kSafeDigits = 18;
  if (text.size() - 1 >= kSafeDigits) return ParseAnyInteger(text, value);
  const bool negative = text[0] == '-' && text.size() > 1;
  const char* at = text.data() + (negative ? 1 : 0);
  const char* const end = text.data() + text.size();
  std::int64_t magnitude = 0;
  for (; end - at >= 8 && fast_float::is_made_of_eight_digits_fast(fast_float::read8_to_u64(at));
       at += 8) {
    magnitude = magnitude * 100'000'000 + fast_float::parse_eight_digits_unrolled(at);
  }
  for (; at != end; ++at) {
    if (!IsDigit(*at)) return ParseAnyInteger(text, value);
    magnitude = magnitude * 10 + (*at - '0');
  }
  value = negative ? -magnitude : magnitude;
  return nullptr;
}

Problem ParseText(std::string_view text, double& value) {
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = fast_float::from_chars(begin, end, value);
  if (result.ec == std::errc() && result.ptr == end && text.back() != ')') return nullptr;
  return ParseAnyFloat(text, value);
}

char* WriteScalar(bool value, char* out) { return Write(value ? "true" : "false", out); }

char* WriteScalar(std::int64_t value, char* out) {
  return std::to_chars(out, out + kMaxScalarText, value).ptr;
}

char* WriteScalar(double value, char* out) {
  if (std::isnan(value)) return Write("NaN", out);
  if (std::isinf(value)) return Write(value < 0 ? "-Infinity" : "Infinity", out);
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  char* end = std::to_chars(out, out + kMaxScalarText, value, format).ptr;
  // The point keeps a whole number a FLOAT64 for whoever infers its type.
  return is_plain && value == std::trunc(value) ? Write(".0", end) : end;
}

}  // namespace joist
