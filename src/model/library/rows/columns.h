#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "joist/model/library/row_transforms.h"
#include "joist/values/row_batch.h"
#include "joist/values/row_demand.h"

// What transforms share for finding columns, and for passing demands for them upstream.
namespace joist::rows {

/// Inside a plan. Throws UsageError if the producer did not give one.
const Schema& SchemaOf(const PCollection<Row>& rows);

/// The position of a field. Throws FieldError, with a suggestion.
std::size_t RequireField(const Schema& schema, const std::string& name);

/// Letter case does not matter.
bool IsAmong(std::span<const std::string> names, std::string_view name);

/// A demand as one of kKeep: `schema` only gives types, and `only` says what is needed.
RowDemand AsHints(RowDemand demand);

/// Takes back the types of the fields for which `unwanted` holds.
void DropHints(RowDemand& demand, const std::function<bool(const Field&)>& unwanted);

/// Adds columns that a step computes with. They take the source's own types, so that the step
/// means the same whatever follows it.
void DemandToCompute(RowDemand& demand, std::span<const std::string> names);

/// For a step that passes no column on as it came, and reads these, or else all.
RowDemand DemandOnlyToCompute(const std::optional<std::vector<std::string>>& names);

}  // namespace joist::rows
