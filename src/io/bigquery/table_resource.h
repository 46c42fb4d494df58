#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>

#include "joist/values/schema.h"

// Reading and writing the parts of BigQuery's table resource.
namespace joist::bigquery {

/// Null for a table that was created without one.
SchemaPtr SchemaOf(const nlohmann::json& table);
nlohmann::json SchemaResource(const Schema& schema);

/// Leaves out rows that are still in the streaming buffer.
std::int64_t RowCountOf(const nlohmann::json& table);

}  // namespace joist::bigquery
