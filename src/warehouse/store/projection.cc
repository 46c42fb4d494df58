#include "warehouse/store/projection.h"

#include <set>

#include "warehouse/api_error.h"

namespace joist::warehouse {
namespace {

const Field* Resolve(const std::vector<Field>& fields, std::string_view path) {
  const std::size_t dot = path.find('.');
  const auto index = FindField(fields, path.substr(0, dot));
  if (!index) return nullptr;
  const Field& field = fields[*index];
  if (dot == std::string_view::npos) return &field;
  return field.type == Type::kStruct ? Resolve(field.fields, path.substr(dot + 1)) : nullptr;
}

std::vector<Field> Prune(const std::vector<Field>& fields, const std::set<const Field*>& named) {
  std::vector<Field> kept;
  for (const Field& field : fields) {
    if (named.contains(&field)) {
      kept.push_back(field);
    } else if (std::vector<Field> members = Prune(field.fields, named); !members.empty()) {
      kept.emplace_back(field).fields = std::move(members);
    }
  }
  return kept;
}

}  // namespace

Schema SelectFields(const Schema& table, std::span<const std::string> paths) {
  if (paths.empty()) return table;
  std::set<const Field*> named;
  for (const std::string& path : paths) {
    const Field* field = Resolve(table.fields, path);
    if (field == nullptr) throw Invalid("The selected field " + path + " is not in the table");
    named.insert(field);
  }
  return {Prune(table.fields, named)};
}

}  // namespace joist::warehouse
