#pragma once

#include <string>
#include <string_view>

#include "joist/values/column.h"
#include "values/text.h"

namespace joist {

/// The TextParser of JSON: drops the spaces between tokens and keeps the rest as written.
Problem AppendJson(std::string_view text, ColumnBuilder& column);

/// The characters of a valid JSON string.
std::string UnquoteJson(std::string_view text);

/// Whether `text` is a GeoJSON geometry object.
bool IsGeoJson(std::string_view text);

}  // namespace joist
