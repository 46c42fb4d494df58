#pragma once

#include <span>
#include <string>
#include <string_view>

namespace joist {

/// `; did you mean X?` for the known name nearest to a misspelt one, or nothing if none is near.
std::string DidYouMean(std::string_view given, std::span<const std::string> known);

}  // namespace joist
