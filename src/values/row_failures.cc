#include "values/row_failures.h"

#include <vector>

#include "values/row_json.h"

namespace joist {

RowBatch RejectRows(const RowBatch& converted, const RowBatch& original, const RowFaults& faults) {
  if (faults.empty()) return converted;
  std::vector<FailedRow> rejected = original.rejected();
  std::vector<std::uint32_t> kept;
  auto next = faults.begin();
  for (std::uint32_t row = 0; row < converted.size(); ++row) {
    if (next != faults.end() && next->first == row) {
      rejected.push_back(FailRow(original, row, next->second.field, next->second.message));
      ++next;
    } else {
      kept.push_back(row);
    }
  }
  const RowBatch rest = converted.Take(kept);
  return {rest.schema(), rest.arrow(), rest.origin(), std::move(rejected)};
}

}  // namespace joist
