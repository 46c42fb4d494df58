#include "io/bigquery/table_resource.h"

#include <nlohmann/json.hpp>
#include <string>

namespace joist::bigquery {

using nlohmann::json;

SchemaPtr SchemaOf(const json& table) {
  const json fields = table.value("/schema/fields"_json_pointer, json::array());
  return fields.empty() ? nullptr : Share(Schema::Parse(fields.dump()));
}

json SchemaResource(const Schema& schema) { return json::parse(schema.ToJson()); }

std::int64_t RowCountOf(const json& table) { return std::stoll(table.value("numRows", "0")); }

}  // namespace joist::bigquery
