#pragma once

#include "joist/yaml/transform.h"
#include "sql/grouping.h"

namespace joist::yaml {

/// The groups of a query, tallied as Combine's are: on every thread and worker.
Rows TallyGroups(Rows input, const sql::Grouping& grouping, const Spec& where);

/// The `selected` fields, or all if there are none, under the names and modes of `schema`.
Rows SelectAs(const Rows& input, const std::vector<std::string>& selected,
              const Planned<SchemaPtr>& schema);

}  // namespace joist::yaml
