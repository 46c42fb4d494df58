#pragma once

#include <span>
#include <string>

#include "joist/values/row_demand.h"

// What a step asks of its input, given what its own consumers want.
namespace joist::yaml {

/// For a step that looks at the fields `used` and passes all fields on, but not in every row.
RowDemand DemandBeforeChoosing(const RowDemand& downstream, std::span<const std::string> used);

/// For a step that needs every field, as its source types it.
RowDemand DemandAll(const RowDemand& downstream);

/// For a step that needs every field, of whatever type, and passes every row on.
RowDemand DemandAllAsWanted(const RowDemand& downstream);

}  // namespace joist::yaml
