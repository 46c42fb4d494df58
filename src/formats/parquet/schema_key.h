#pragma once

namespace joist::formats {

/// The key, in a file's metadata, of its schema as BigQuery's JSON.
inline constexpr const char* kSchemaKey = "joist.schema";

}  // namespace joist::formats
