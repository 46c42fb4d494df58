#pragma once

#include <string_view>
#include <utility>

#include "joist/values/schema.h"

namespace joist {

inline constexpr const char* kMarkKey = "ARROW:extension:name";

/// How Storage Read marks, under kMarkKey in a field's metadata, the types that Arrow lacks.
inline constexpr std::pair<Type, std::string_view> kTypeMarks[] = {
    {Type::kDateTime, "google:sqlType:datetime"},
    {Type::kGeography, "google:sqlType:geography"},
    {Type::kInterval, "google:sqlType:interval"},
    {Type::kJson, "google:sqlType:json"},
    {Type::kRange, "google:sqlType:range"}};

}  // namespace joist
