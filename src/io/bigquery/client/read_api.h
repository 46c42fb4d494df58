#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/bigquery/client/table_reference.h"
#include "joist/values/row_batch.h"

namespace joist::bigquery {

struct SessionRequest {
  std::string billing_project;
  TableReference table;
  std::vector<std::string> fields;  ///< empty means all
  std::string row_restriction;
  int max_streams = 0;
};

/// A snapshot of a table, as disjoint streams. An empty table may have none.
struct ReadSession {
  std::string arrow_schema;  ///< how rows are sent over gRPC, as an IPC message
  std::vector<std::string> streams;
};

/// Reads one stream of a session. A broken connection is resumed at the next row. For one thread.
class RowStream {
 public:
  virtual ~RowStream() = default;

  /// Changes with each split.
  virtual std::string name() const = 0;
  /// How many of the stream's rows have been given out.
  virtual std::int64_t offset() const = 0;
  /// The share of the stream that has been given out, from 0 to 1, as the service reckons it.
  virtual double progress() const = 0;

  /// The next rows, which may be none, or nothing at the end. Throws ServiceError.
  virtual std::optional<RowBatch> Next() = 0;

  /// Gives up the rows from about `fraction` of the stream on, and names a new stream that has
  /// them. If that cannot be done, for any reason, this stream stays as it was.
  virtual std::optional<std::string> TrySplit(double fraction) = 0;
};

/// BigQuery's Storage Read API. Thread-safe. It retries transient failures, and throws ServiceError
/// for others.
class ReadApi {
 public:
  virtual ~ReadApi() = default;

  virtual ReadSession CreateReadSession(const SessionRequest& request) const = 0;

  /// Reads a stream from its row `offset` on, as rows of `schema`, which has the session's fields
  /// in any order. `arrow_schema` is the session's.
  virtual std::unique_ptr<RowStream> ReadRows(const std::string& stream, std::int64_t offset,
                                              const std::string& arrow_schema,
                                              const SchemaPtr& schema) const = 0;
};

/// A table may be replaced between the look at its schema and its session. Throws Error unless the
/// session's field, `sent`, is there and has the members of `wanted`.
void CheckSent(const std::optional<Field>& sent, const Field& wanted);

}  // namespace joist::bigquery
