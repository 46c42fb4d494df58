#include "values/json_text.h"

#include <simdjson.h>

#include <cmath>

#include "joist/values/error.h"
#include "joist/values/limits.h"
#include "values/scalar_text.h"

namespace joist {
namespace {

using simdjson::dom::element;

// The result lasts until this thread's next call.
simdjson::simdjson_result<element> ParseJson(std::string_view text) {
  thread_local simdjson::dom::parser parser = [] {
    simdjson::dom::parser fresh;
    fresh.number_as_string(true);  // integers beyond 64 bits are valid too
    if (fresh.allocate(1024, kMaxJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
    return fresh;
  }();
  if (text.empty()) return simdjson::EMPTY;
  return parser.parse(text.data(), text.size());
}

// Positions inside `depth` levels of arrays.
bool AreCoordinates(element value, int depth) {
  simdjson::dom::array items;
  if (value.get(items) != simdjson::SUCCESS) return false;
  if (depth == 0) {
    double latitude = 0;
    return items.size() == 0 ||
           (items.size() == 2 && items.at(0).is_number() &&
            items.at(1).get(latitude) == simdjson::SUCCESS && std::abs(latitude) <= 90);
  }
  for (const element item : items) {
    if (!AreCoordinates(item, depth - 1)) return false;
  }
  return true;
}

bool IsGeometry(element value) {
  constexpr std::pair<std::string_view, int> kDepths[] = {
      {"Point", 0},   {"MultiPoint", 1},      {"LineString", 1},
      {"Polygon", 2}, {"MultiLineString", 2}, {"MultiPolygon", 3}};
  std::string_view type;
  if (value["type"].get(type) != simdjson::SUCCESS) return false;
  for (const auto& [name, depth] : kDepths) {
    element coordinates;
    if (type == name && value["coordinates"].get(coordinates) == simdjson::SUCCESS) {
      return AreCoordinates(coordinates, depth);
    }
  }
  simdjson::dom::array members;
  if (type != "GeometryCollection" || value["geometries"].get(members) != simdjson::SUCCESS) {
    return false;
  }
  for (const element member : members) {
    if (!IsGeometry(member)) return false;
  }
  return true;
}

// Whether NaN or Infinity stands outside the strings, as Python's `json` writes them.
bool HasBareNonFinite(std::string_view text) {
  for (bool in_string = false; !text.empty(); text.remove_prefix(1)) {
    if (text.front() == '"') in_string = !in_string;
    if (text.front() == '\\' && text.size() > 1) text.remove_prefix(1);
    if (!in_string && (text.starts_with("NaN") || text.starts_with("Infinity"))) return true;
  }
  return false;
}

}  // namespace

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

Problem CheckJson(std::string_view text) {
  static_assert(kMaxJsonDepth == 500);
  const simdjson::error_code error = ParseJson(text).error();
  switch (error) {
    case simdjson::SUCCESS:
      return nullptr;
    case simdjson::DEPTH_ERROR:
      return "is JSON nested more than 500 levels deep";
    case simdjson::UNCLOSED_STRING:
      return "is not valid JSON: a string is never closed";
    case simdjson::UNESCAPED_CHARS:
      return "is not valid JSON: a string holds a tab or other control character, unescaped";
    case simdjson::STRING_ERROR:
      return "is not valid JSON: a string has a wrong escape, or half of a surrogate pair";
    default:
      if (HasBareNonFinite(text)) return "is not valid JSON: NaN and Infinity need quotes";
      return error == simdjson::NUMBER_ERROR
                 ? "is not valid JSON: a number is malformed, or outside the range of FLOAT64"
                 : "is not valid JSON";
  }
}

Problem AppendJson(std::string_view text, ColumnBuilder& column) {
  if (const Problem problem = CheckJson(text)) return problem;
  std::size_t size = 0;
  char* out = column.ReserveText(text.size() + simdjson::SIMDJSON_PADDING);
  if (simdjson::minify(text.data(), text.size(), out, size) != simdjson::SUCCESS) {
    return "is not valid JSON";
  }
  column.CommitText(size);
  return nullptr;
}

std::string UnquoteJson(std::string_view text) {
  std::string_view characters;
  if (ParseJson(text).get(characters) != simdjson::SUCCESS) {
    throw Error(ExplainProblem(text, "is not a JSON string"));
  }
  return std::string(characters);
}

bool IsGeoJson(std::string_view text) {
  element value;
  return ParseJson(text).get(value) == simdjson::SUCCESS && IsGeometry(value);
}

}  // namespace joist
