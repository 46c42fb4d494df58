#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "joist/values/schema.h"

// The two spellings behind Schema::Parse, which validates what they return.
namespace joist {

std::vector<Field> ParseFieldList(std::string_view text);
std::vector<Field> ParseJsonFields(std::string_view text);

/// NULLABLE, REQUIRED or REPEATED, in any letter case.
std::optional<Mode> ModeFromName(std::string_view name);

/// Throws UsageError if fields inside `depth` STRUCTs pass the limit.
void CheckStructDepth(int depth);

}  // namespace joist
