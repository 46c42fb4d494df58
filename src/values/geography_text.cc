// The syntax of GEOGRAPHY. Whether a shape is valid on the sphere is left to BigQuery.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "joist/values/limits.h"
#include "values/json_text.h"
#include "values/scalar_text.h"

namespace joist {
namespace {

class WktChecker {
 public:
  explicit WktChecker(std::string_view text) : rest_(text) {}

  bool IsValid() { return Geometry(0) && rest_.empty(); }

 private:
  bool Geometry(int depth) {
    const auto position = [&] { return Position(); };
    const auto point = [&] { return List(position, 1, 1); };
    const auto line = [&] { return List(position, 2); };
    const auto polygon = [&] { return List([&] { return List(position, 3); }); };
    if (TakeWord("POINT")) return point();
    if (TakeWord("LINESTRING")) return line();
    if (TakeWord("POLYGON")) return polygon();
    if (TakeWord("MULTIPOINT")) return List([&] { return StartsList() ? point() : Position(); });
    if (TakeWord("MULTILINESTRING")) return List(line);
    if (TakeWord("MULTIPOLYGON")) return List(polygon);
    return TakeWord("GEOMETRYCOLLECTION") && depth < kMaxStructDepth &&
           List([&] { return Geometry(depth + 1); });
  }

  template <class Item>
  bool List(const Item& item, std::size_t fewest = 1, std::size_t most = SIZE_MAX) {
    if (TakeWord("EMPTY")) return true;
    if (!TakeWord("(")) return false;
    std::size_t count = 0;
    do {
      if (!item()) return false;
      ++count;
    } while (TakeWord(","));
    return TakeWord(")") && fewest <= count && count <= most;
  }

  bool Position() {
    double longitude = 0;
    double latitude = 0;
    return Number(longitude) && Number(latitude) && std::abs(latitude) <= 90;
  }

  bool Number(double& value) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    rest_.remove_prefix(digits.size());
    return ParseText(digits, value) == nullptr;
  }

  bool StartsList() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    return rest_.starts_with('(') || absl::StartsWithIgnoreCase(rest_, "EMPTY");
  }

  bool TakeWord(std::string_view word) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    if (!absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  std::string_view rest_;
};

class WkbChecker {
 public:
  explicit WkbChecker(std::string_view bytes) : rest_(bytes) {}

  bool IsValid() { return Geometry(0) && rest_.empty(); }

 private:
  enum Kind : std::uint32_t { kPoint = 1, kLine, kPolygon, kCollection = 7 };

  bool Geometry(int depth) {
    if (rest_.empty() || (rest_[0] & ~1) != 0 || depth > kMaxStructDepth) return false;
    little_endian_ = rest_[0] == 1;
    rest_.remove_prefix(1);
    std::uint32_t kind = 0;
    if (!Word(kind) || kind == 0 || kind > kCollection) return false;
    const auto point = [&] { return Skip(2 * sizeof(double)); };
    if (kind == kPoint) return point();
    if (kind == kLine) return Counted(point);
    if (kind == kPolygon) return Counted([&] { return Counted(point); });
    return Counted([&] { return Geometry(depth + 1); });
  }

  template <class Item>
  bool Counted(const Item& item) {
    std::uint32_t count = 0;
    if (!Word(count)) return false;
    while (count > 0 && item()) --count;
    return count == 0;
  }

  bool Word(std::uint32_t& word) {
    const char* bytes = rest_.data();
    if (!Skip(sizeof(word))) return false;
    std::memcpy(&word, bytes, sizeof(word));
    if (!little_endian_) word = __builtin_bswap32(word);
    return true;
  }

  bool Skip(std::size_t bytes) {
    if (rest_.size() < bytes) return false;
    rest_.remove_prefix(bytes);
    return true;
  }

  std::string_view rest_;
  bool little_endian_ = true;
};

bool IsGeography(std::string_view text) {
  if (text.starts_with('{')) return IsGeoJson(text);
  if (!text.starts_with('0')) return WktChecker(text).IsValid();
  std::string bytes;
  return absl::HexStringToBytes(text, &bytes) && WkbChecker(bytes).IsValid();
}

}  // namespace

Problem CheckGeography(std::string_view text) {
  if (IsGeography(absl::StripAsciiWhitespace(text))) return nullptr;
  return "is not a GEOGRAPHY: WKT, GeoJSON or hex WKB of longitudes and latitudes";
}

}  // namespace joist
