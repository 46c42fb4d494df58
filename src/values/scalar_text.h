#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "joist/values/scalars.h"
#include "values/text.h"

// The text of single values, beneath the column-wise functions of text.h.
namespace joist {

// Each sets `value` or returns a problem. Spaces around the text are ignored.
Problem ParseText(std::string_view text, bool& value);
Problem ParseText(std::string_view text, std::int64_t& value);
Problem ParseText(std::string_view text, double& value);
Problem ParseText(std::string_view text, Numeric& value);
Problem ParseText(std::string_view text, BigNumeric& value);
Problem ParseText(std::string_view text, Date& value);
Problem ParseText(std::string_view text, Time& value);
Problem ParseText(std::string_view text, DateTime& value);
Problem ParseText(std::string_view text, Timestamp& value);  // also seconds since 1970
Problem ParseText(std::string_view text, Interval& value);

/// Reads a decimal within the precision, scale and rounding mode of `field`, if it has them.
Problem ParseDecimal(std::string_view text, const Field& field, Numeric& value);
Problem ParseDecimal(std::string_view text, const Field& field, BigNumeric& value);

/// Reads a decimal as a whole number of 10^-`scale`, which it must be exactly.
bool ParseScaled(std::string_view text, int scale, std::int64_t& value);

/// The room that WriteScalar needs.
inline constexpr std::size_t kMaxScalarText = 96;

// Each writes the canonical spelling at `out` and returns its end.
char* WriteScalar(bool value, char* out);
char* WriteScalar(std::int64_t value, char* out);
char* WriteScalar(double value, char* out);
char* WriteScalar(Numeric value, char* out);
char* WriteScalar(const BigNumeric& value, char* out);
char* WriteScalar(Date value, char* out);
char* WriteScalar(Time value, char* out);
char* WriteScalar(DateTime value, char* out);
char* WriteScalar(Timestamp value, char* out);
char* WriteScalar(const Interval& value, char* out);

template <class T>
void AppendText(const T& value, std::string& out) {
  char text[kMaxScalarText];
  out.append(text, static_cast<std::size_t>(WriteScalar(value, text) - text));
}

/// `P1Y2M3DT4H5M6S`, the spelling of INTERVAL in BigQuery's JSON load files.
std::string ToIso8601(const Interval& value);

Problem CheckJson(std::string_view text);
/// Checks the syntax of WKT, GeoJSON or hex WKB, and the range of WKT's coordinates.
Problem CheckGeography(std::string_view text);

bool IsUtf8(std::string_view text);
inline bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

inline bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

}  // namespace joist
