#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "joist/values/schema.h"
#include "warehouse/names.h"

// What the catalog holds. Times are milliseconds since the epoch.
namespace joist::warehouse {

std::int64_t Now();

inline constexpr std::int64_t kHour = 3'600'000;
inline constexpr std::int64_t kDay = 24 * kHour;

struct Dataset {
  DatasetName name;
  std::string location = "US";
  std::string properties = "{}";  ///< description, labels and the like, as a JSON object
  std::optional<std::int64_t> table_lifetime;  ///< for new tables that name no expiry
  std::int64_t created = 0;
  std::int64_t modified = 0;
};

struct Table {
  std::string id;  ///< a table that is deleted and created again gets another
  TableName name;
  SchemaPtr schema;
  std::string properties = "{}";
  std::int64_t created = 0;
  std::int64_t modified = 0;
  std::optional<std::int64_t> expires;
  std::int64_t version = 0;     ///< counts changes of any kind
  std::int64_t generation = 0;  ///< counts truncations; between two, rows keep their positions
};

/// An immutable Parquet file, as an entry in the list of a table, write stream or snapshot.
struct DataFile {
  std::string name;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::int64_t position = 0;  ///< orders the list; set by the catalog
};

using DataFiles = std::vector<DataFile>;

std::int64_t TotalRows(const DataFiles& files);
std::int64_t TotalBytes(const DataFiles& files);

struct Job {
  std::string project;
  std::string id;
  std::string location;
  std::string configuration;      ///< BigQuery's resource, as JSON
  std::string statistics = "{}";  ///< what its kind adds to the times, as JSON
  std::string process;            ///< that runs it
  std::int64_t created = 0;
  std::optional<std::int64_t> ended;
  std::string error_reason;  ///< empty unless it failed
  std::string error_message;
};

enum class StreamType { kDefault, kCommitted, kPending, kBuffered };

struct WriteStream {
  std::string id;
  std::string table_id;
  StreamType type = StreamType::kDefault;
  std::int64_t rows = 0;          ///< that are durable
  std::int64_t flushed_rows = 0;  ///< of a BUFFERED stream
  bool finalized = false;
  std::string process;  ///< that alone has the rows of a PENDING stream, until it is finalized
  std::int64_t created = 0;
  std::optional<std::int64_t> committed;
  std::int64_t expires = 0;
};

}  // namespace joist::warehouse
