#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "warehouse/grpc/read_session.h"

namespace joist::warehouse {

/// The rows of one stream of a session: restricted, and with the selected fields in the table's
/// order. ReadRows serializes them, and a reader in the server's own process may take them as they
/// are. For one thread. It throws what CurrentError takes.
class StreamRows {
 public:
  /// `offset` counts the rows that the restriction selects.
  StreamRows(Store& store, const std::string& name, std::int64_t offset);

  const SchemaPtr& schema() const { return selection_.output(); }
  const ReadOptions& options() const { return session_.options; }

  /// Changes with each split.
  std::string name() const { return stream_.Name(); }
  /// The share of the stream that has been scanned.
  double progress() const;

  /// Nothing at the end. A batch may be empty, so a restriction never holds a call up for long.
  std::optional<RowBatch> Next();

  /// Gives up the rows from `fraction` of the stream on, unless it has passed them, and names a
  /// stream that has them.
  std::optional<std::string> TrySplit(double fraction);

 private:
  ReadStream stream_;
  Session session_;
  Selection selection_;
  std::int64_t offset_;
  std::int64_t scanned_;
  std::int64_t to_skip_;
  Scanner scanner_;
};

}  // namespace joist::warehouse
