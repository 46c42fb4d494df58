#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/bigquery/write/sink.h"
#include "joist/model/iterable.h"
#include "joist/model/kv.h"
#include "joist/model/metrics.h"
#include "joist/model/output.h"
#include "joist/model/planned.h"

// The two steps of a bounded write.
namespace joist::bigquery {

/// What the steps of one write share.
struct WriteContext {
  std::shared_ptr<Connection> connection;
  Planned<WritePlan> plan;
  /// Whether any step reads the failed rows.
  Planned<bool> reports_failures;

  /// The sink that the method, the project and the schema call for.
  std::unique_ptr<Sink> MakeSink() const;
};

/// What one bundle did.
struct Staged {
  std::vector<Part> parts;
  std::int64_t failed_rows = 0;
  std::optional<FailedRow> first_failure;
};

/// Converts rows to the table's schema and writes them where no reader sees them.
class Stage {
 public:
  explicit Stage(WriteContext context) : context_(std::move(context)) {}

  void Setup() { sink_ = context_.MakeSink(); }
  void Process(const RowBatch& rows, Output<Staged>& staged, Output<FailedRow>& failed);
  void FinishBundle(Output<Staged>& staged, Output<FailedRow>& failed);

 private:
  void FinishPart(Output<FailedRow>& failed);
  void Report(std::vector<FailedRow> rows, Output<FailedRow>& failed);

  WriteContext context_;
  std::unique_ptr<Sink> sink_;
  std::unique_ptr<PartWriter> part_;
  Staged bundle_;
  Counter rows_failed_{"rows_failed"};
};

/// Publishes every staged part at once, unless too many rows failed.
struct Commit {
  WriteContext context;

  void Process(Unit impulse, const Iterable<Staged>& bundles) const;
};

}  // namespace joist::bigquery
