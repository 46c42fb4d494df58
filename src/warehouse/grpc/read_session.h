#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sql/expression.h"
#include "warehouse/grpc/storage_api.h"
#include "warehouse/store/scan.h"

// A read session as the catalog keeps it, and its streams. These throw what CurrentError takes.
namespace joist::warehouse {

using ReadOptions = v1::ReadSession::TableReadOptions;

/// A range of a session's rows. Its name says which.
struct ReadStream {
  std::string session;
  std::string session_id;
  RowRange range;

  std::string Name() const;
  std::int64_t length() const { return range.end - range.begin; }

  /// Keeps `fraction` of the rows and returns the rest, if that leaves some in both and this keeps
  /// at least `least`.
  std::optional<ReadStream> Split(double fraction, std::int64_t least = 0);
};

ReadStream ParseReadStream(const std::string& name);

struct Session {
  Schema table;
  ReadOptions options;  ///< asks for Avro if it has that format's options
  DataFiles files;
};

// Each has this process hold the session's files.
void SaveSession(const Store& store, Transaction& transaction, const std::string& id,
                 const Session& session, std::int64_t expires);
Session JoinSession(Store& store, const ReadStream& stream);

/// Turns a table's rows into a session's: restricted and projected.
class Selection {
 public:
  explicit Selection(const Session& session);

  const SchemaPtr& input() const { return input_; }
  const SchemaPtr& output() const { return output_; }
  bool restricts() const { return restriction_.has_value(); }

  RowBatch Select(const RowBatch& batch);

 private:
  SchemaPtr input_;
  SchemaPtr output_;
  std::optional<sql::Predicate> restriction_;
};

}  // namespace joist::warehouse
