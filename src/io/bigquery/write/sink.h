#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/bigquery/connection.h"
#include "io/bigquery/write/write_plan.h"
#include "joist/values/row_batch.h"

namespace joist::bigquery {

/// Rows that are written but not yet visible in the destination.
struct Part {
  std::string name;  ///< of a file, table or stream
  std::int64_t rows = 0;
};

/// Writes one part, on one thread. If it is destroyed unfinished, its rows are never committed.
class PartWriter {
 public:
  virtual ~PartWriter() = default;
  /// The batch has the plan's schema. Rows that the service refuses are added to `refused`, by
  /// this call or a later one.
  virtual void Write(const RowBatch& batch, std::vector<FailedRow>& refused) = 0;
  /// Whether further rows belong in a new part.
  virtual bool full() const { return false; }
  virtual Part Finish(std::vector<FailedRow>& refused) = 0;
};

/// One way of getting rows into a table: stage them in parts, then commit those at once.
/// A sink holds no state of its own, so any process can make one from the plan.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Called once, before any part is opened.
  virtual void Prepare() const {}
  virtual std::unique_ptr<PartWriter> OpenPart() const = 0;
  /// Makes exactly these parts visible, under the plan's dispositions. There may be none.
  virtual void Commit(std::span<const Part> parts) const = 0;
  /// Removes whatever was staged, after success or failure.
  virtual void CleanUp() const = 0;
};

// The connection and the plan must outlive a sink.

/// Files in the local warehouse's staging folder, and one load job.
std::unique_ptr<Sink> MakeLocalFileSink(Connection& connection, const WritePlan& plan);
/// Files under --temp_location, and one load job.
std::unique_ptr<Sink> MakeBucketSink(Connection& connection, const WritePlan& plan);
/// Files uploaded into staging tables, and one copy job.
std::unique_ptr<Sink> MakeUploadSink(Connection& connection, const WritePlan& plan);
/// PENDING streams, committed together.
std::unique_ptr<Sink> MakeStreamSink(Connection& connection, const WritePlan& plan);

}  // namespace joist::bigquery
