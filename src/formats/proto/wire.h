#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "values/civil.h"

// Protobuf's wire format, and what the Storage Write API packs into it.
namespace joist::formats {

/// The string option of a field that holds a column name which is no protobuf identifier.
inline constexpr int kColumnNameOption = 454'943'157;

enum class WireType { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

struct WireValue {
  WireType type = WireType::kVarint;
  std::uint64_t bits = 0;
  std::string_view bytes;
};

/// Reads the fields of a message in turn. False means that it is malformed.
class WireReader {
 public:
  explicit WireReader(std::string_view message) : rest_(message) {}

  bool done() const { return rest_.empty(); }

  bool ReadField(std::uint64_t& number, WireValue& value) {
    if (!ReadVarint(number)) return false;
    value.type = static_cast<WireType>(number & 7);
    number >>= 3;
    return number != 0 && ReadValue(value);
  }

  /// Reads a value of `value.type`.
  bool ReadValue(WireValue& value) {
    if (value.type == WireType::kVarint) return ReadVarint(value.bits);
    if (value.type == WireType::kBytes) return ReadVarint(value.bits) && Take(value.bits, value);
    if (value.type != WireType::kFixed64 && value.type != WireType::kFixed32) return false;
    if (!Take(value.type == WireType::kFixed64 ? 8 : 4, value)) return false;
    value.bits = 0;
    std::memcpy(&value.bits, value.bytes.data(), value.bytes.size());
    return true;
  }

 private:
  bool ReadVarint(std::uint64_t& value) {
    value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  bool Take(std::uint64_t size, WireValue& value) {
    if (size > rest_.size()) return false;
    value.bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }

  std::string_view rest_;
};

// TIME and DATETIME travel as the bit fields of BigQuery's CivilTimeEncoder.

inline std::uint64_t Pack(Time value) {
  const CivilTime time = ToCivil(value);
  return static_cast<std::uint64_t>(time.hour << 12 | time.minute << 6 | time.second) << 20 |
         time.micro;
}

inline std::uint64_t Pack(DateTime value) {
  const auto [date, time] = SplitDateTime(value);
  const CivilDate day = ToCivil(date);
  return static_cast<std::uint64_t>(day.year << 9 | day.month << 5 | day.day) << 37 | Pack(time);
}

inline int BitField(std::uint64_t packed, int first, int count) {
  return static_cast<int>(packed >> first & ((1 << count) - 1));
}

inline bool Unpack(std::uint64_t packed, Time& value) {
  return packed >> 37 == 0 && ToTime({BitField(packed, 32, 5), BitField(packed, 26, 6),
                                      BitField(packed, 20, 6), BitField(packed, 0, 20)},
                                     value);
}

inline bool Unpack(std::uint64_t packed, DateTime& value) {
  Date date;
  Time time;
  if (packed >> 60 != 0 || !Unpack(packed & ((std::uint64_t{1} << 37) - 1), time) ||
      !ToDate({BitField(packed, 46, 14), BitField(packed, 42, 4), BitField(packed, 37, 5)}, date)) {
    return false;
  }
  value.micros = date.days * kMicrosPerDay + time.micros;
  return InRange(value);
}

}  // namespace joist::formats
