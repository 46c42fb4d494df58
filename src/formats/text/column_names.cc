#include "formats/text/column_names.h"

#include "values/names.h"

namespace joist::formats {

std::string ToColumnName(std::string_view name) {
  const std::string result = ReplaceForbidden(name, kColumnSigns);
  return result.empty() || !ReservedPrefixOf(result).empty() ? "_" + result : result;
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
