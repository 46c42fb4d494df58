#include "joist/values/row_demand.h"

#include <set>

namespace joist {

void KeepOnlyUsed(Schema& schema, const RowDemand& demand) {
  if (!demand.only || demand.only->empty()) return;
  std::set<std::size_t> used;
  for (const std::string& name : *demand.only) {
    const std::optional<std::size_t> index = FindField(schema.fields, name);
    if (!index) return;
    used.insert(*index);
  }
  std::vector<Field> kept;
  kept.reserve(used.size());
  for (const std::size_t index : used) kept.push_back(std::move(schema.fields[index]));
  schema.fields = std::move(kept);
}

}  // namespace joist
