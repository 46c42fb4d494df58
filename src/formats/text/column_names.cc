#include "formats/text/column_names.h"

#include <absl/strings/match.h>
#include <utf8proc.h>

#include <algorithm>

namespace joist::formats {
namespace {

constexpr std::string_view kReservedPrefixes[] = {
    "_TABLE_",        "_FILE_",       "_PARTITION",        "_ROW_TIMESTAMP",         "__ROOT__",
    "_COLIDENTIFIER", "_CHANGE_TYPE", "_CHANGE_TIMESTAMP", "_CHANGE_SEQUENCE_NUMBER"};

// Letters, marks, numbers, connectors, dashes, spaces and a few signs.
bool IsAllowed(utf8proc_int32_t code) {
  const std::string_view category = utf8proc_category_string(code);
  return absl::StrContains("LMN", category[0]) || category == "Pc" || category == "Pd" ||
         category == "Zs" || (code < 0x80 && absl::StrContains("&%=+:'<>#|", char(code)));
}

}  // namespace

std::string ToColumnName(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    utf8proc_int32_t code = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(name.data()),
                                        std::ssize(name), &code);
    result += bytes > 0 && IsAllowed(code) ? name.substr(0, bytes) : "_";
    name.remove_prefix(bytes > 0 ? bytes : 1);
  }
  const auto is_prefix = [&](std::string_view prefix) {
    return absl::StartsWithIgnoreCase(result, prefix);
  };
  return result.empty() || std::ranges::any_of(kReservedPrefixes, is_prefix) ? "_" + result
                                                                             : result;
}

FieldFinder::FieldFinder(std::span<const Field> fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) positions_.emplace(FoldName(fields[i].name), i);
}

std::optional<std::size_t> FieldFinder::Find(std::string_view name) const {
  auto found = positions_.find(FoldName(name));
  if (found == positions_.end()) found = positions_.find(FoldName(ToColumnName(name)));
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace joist::formats
