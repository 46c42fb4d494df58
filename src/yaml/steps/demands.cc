#include "yaml/steps/demands.h"

#include <algorithm>
#include <functional>

#include "values/relax.h"
#include "yaml/columns.h"

namespace joist::yaml {
namespace {

// Whether an inferred type could change how a value of the field was spelled.
bool KeepsSpelling(const Field& field) {
  return field.type == Type::kString || field.type == Type::kJson ||
         std::ranges::any_of(field.fields, KeepsSpelling);
}

void Loosen(std::vector<Field>& fields) {
  for (Field& field : fields) {
    Relax(field);
    field.max_length.reset();
    Loosen(field.fields);
  }
}

}  // namespace

// A row that is about to be dropped must not fail for a value that the sink could not take. So
// only the types of text go upstream; the rest is inferred without loss, and converted later.
RowDemand DemandBeforeChoosing(const RowDemand& downstream, std::span<const std::string> used) {
  RowDemand demand = AsHints(downstream);
  DemandToCompute(demand, used);
  DropHints(demand, std::not_fn(KeepsSpelling));
  if (demand.schema) {
    Schema loose = *demand.schema;
    Loosen(loose.fields);
    demand.schema = Share(std::move(loose));
  }
  return demand;
}

RowDemand DemandAll(const RowDemand& downstream) {
  return {.takes_rejected = downstream.takes_rejected,
          .ignores_timestamps = downstream.ignores_timestamps,
          .computes_with_all = true};
}

RowDemand DemandAllAsWanted(const RowDemand& downstream) {
  RowDemand demand = AsHints(downstream);
  demand.only.reset();
  return demand;
}

}  // namespace joist::yaml
