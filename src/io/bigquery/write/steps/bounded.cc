// A bounded write: each thread stages rows, and then each table gets one commit.

#include <absl/strings/str_cat.h>

#include "io/bigquery/write/rows/shaping.h"
#include "io/bigquery/write/sinks/in_flight.h"
#include "io/bigquery/write/sinks/jobs.h"
#include "io/bigquery/write/steps/outcomes.h"
#include "io/bigquery/write/steps/steps.h"
#include "joist/model/basics.h"
#include "joist/model/side_inputs.h"
#include "model/downstream.h"

namespace joist::bigquery::writing {
namespace {

using internal::RoutedRows;

/// Whether the table's schema waits for a look at all of its rows.
bool IsUnsettled(const Context& context, const TargetPtr& target) {
  return context.spec().is_atomic() && target && !context.plan().input &&
         (!target->schema || !context.options().schema_update_options.empty());
}

/// Writes the rows of the first few tables that it meets, and leaves others to StageGroup.
class Stage {
 public:
  explicit Stage(ContextPtr context) : stager_(std::move(context)) {}

  void StartBundle() { stager_.StartBundle(); }

  void Process(RoutedRows&& rows, Instant timestamp, const Bundle& bundle, Output<Outcome>& out,
               Output<Sharded>& later) {
    stager_.Observe(timestamp, bundle);
    Context& context = stager_.context();
    if (const TargetPtr target =
            rows.rows.size() > 0 ? context.tables().Find(rows).target : nullptr) {
      const std::string table = target->table.ToString();
      const int shards = IsUnsettled(context, target) ? 1 : context.options().num_shards;
      if (shards > 0 || !stager_.HasRoomFor(table)) {
        return later.Emit({{table, shards > 0 ? next_shard_++ % shards : 0}, std::move(rows)});
      }
    }
    stager_.Write(stager_.fitter().Fit(rows), out);
  }

  void FinishBundle(Output<Outcome>& out) { stager_.FinishAll(out); }

 private:
  Stager stager_;
  std::int64_t next_shard_ = 0;
};

class StageGroup {
 public:
  explicit StageGroup(ContextPtr context) : stager_(std::move(context)) {}

  void StartBundle() { stager_.StartBundle(); }

  void Process(const KV<ShardKey, Iterable<RoutedRows>>& group, Instant timestamp,
               const Bundle& bundle, Output<Outcome>& out) {
    stager_.Observe(timestamp, bundle);
    const std::optional<TableCache::Answer> table = SettleFor(group.value);
    Fitter& fitter = stager_.fitter();
    const std::string key = absl::StrCat(group.key.value, " ", group.key.key);
    for (const RoutedRows& rows : group.value) {
      stager_.Write(table ? fitter.FitTo(*table, rows) : fitter.Fit(rows), out, key);
    }
  }

  void FinishBundle(Output<Outcome>& out) { stager_.FinishAll(out); }

 private:
  std::optional<TableCache::Answer> SettleFor(const Iterable<RoutedRows>& group) {
    Context& context = stager_.context();
    const RoutedRows first = *group.begin();
    const TargetPtr found = context.tables().Find(first).target;
    if (!IsUnsettled(context, found)) return std::nullopt;
    ColumnSurvey survey(context.spec());
    for (const RoutedRows& rows : group) survey.Add(Shape(rows.rows, context.options()));
    const auto target = std::make_shared<Target>(*found);
    Settle(*target, context.spec(), Wishes::Of(context.spec(), first.spec),
           {.seen = survey.Result(found->schema)});
    return TableCache::Answer{target};
  }

  Stager stager_;
};

void CheckFailures(const Context& context, const Tally& all) {
  if (all.failed_rows == 0) return;
  const std::int64_t total = all.rows + all.failed_rows;
  const std::optional<FailedRowLimit>& limit = context.options().max_failed_rows;
  const bool over_limit =
      limit && (limit->is_percent ? 100.0 * all.failed_rows > limit->amount * total
                                  : all.failed_rows > limit->amount);
  if (all.rows > 0 && !over_limit) return;
  const std::optional<Target>& target = context.plan().target;
  throw Error(absl::StrCat(
      "nothing was written to ", target ? target->table.ToString() : "any table", ", because ",
      all.failed_rows, " of ", total, " rows failed",
      over_limit
          ? absl::StrCat(" and max_failed_rows is ", limit->amount, limit->is_percent ? "%" : "")
          : "",
      ". The first: ", Describe(*all.first_failure)));
}

/// Publishes each table's parts at once, unless too many rows of the write have failed.
class CommitTable {
 public:
  explicit CommitTable(ContextPtr context) : context_(std::move(context)) {}

  void Process(const KV<std::string, Iterable<Progress>>& table, const Iterable<Tally>& tallies,
               Instant timestamp, Output<Outcome>& out) {
    timestamp_ = timestamp;
    Judge(tallies);
    if (table.key.empty()) return;
    Commitment commitment = CommitmentFor(table.key);
    const TargetPtr target = Gather(table.value, commitment.parts);
    // Ctrl-C also ends the program that feeds a pipe, which makes the input look complete.
    ThrowIfCancelled();
    commits_.Start(
        [context = context_, target, commitment = std::move(commitment)] {
          Progress done{.part = Part(), .job_id = MakeSink(*context, target)->Commit(commitment)};
          for (const Part& part : commitment.parts) done.part->rows += part.rows;
          return Outcome{target->table.ToString(), std::move(done)};
        },
        [&](Outcome done) { out.EmitIn(std::move(done), {timestamp_}); });
    if (!context_->reports_written_rows()) return;
    FinishBundle(out);
    for (const Progress& progress : table.value) out.Emit({table.key, {.taken = progress.taken}});
  }

  void FinishBundle(Output<Outcome>& out) {
    commits_.AwaitAll([&](Outcome done) { out.EmitIn(std::move(done), {timestamp_}); });
  }

 private:
  void Judge(const Iterable<Tally>& tallies) {
    if (digest_) return;
    Tally all;
    for (const Tally& tally : tallies) all.Add(tally);
    CheckFailures(*context_, all);
    digest_ = absl::StrCat(all.rows, "-", absl::Hex(all.digest));
  }

  Commitment CommitmentFor(const std::string& table) const {
    const Spec& spec = context_->spec();
    Commitment commitment{context_->plan().id + "_" + HexFingerprint(table),
                          spec.options.write_disposition};
    if (spec.run_id.empty()) return commitment;
    // A run that is mended may fail other rows, and those must be kept too.
    const std::string variant = spec.keeps_failed_rows ? *digest_ : "";
    commitment.id = absl::StrCat("joist_run_", HexFingerprint(spec.run_id), "_",
                                 HexFingerprint(absl::StrCat(spec.step, "\n", table, variant)));
    commitment.digest = *digest_;
    return commitment;
  }

  /// Returns the table as the parts were written for it.
  TargetPtr Gather(const Iterable<Progress>& all, std::vector<Part>& parts) const {
    std::optional<Target> target;
    for (const Progress& progress : all) {
      if (!progress.part) continue;
      parts.push_back(*progress.part);
      if (!target) target = progress.target;
      if (*target->schema != *progress.target->schema ||
          target->exists != progress.target->exists) {
        throw Error(target->table.ToString() + " was changed during the write");
      }
    }
    if (!target) target = context_->plan().target;
    if (!target->schema) ThrowNoColumns(*target);
    return std::make_shared<const Target>(std::move(*target));
  }

  ContextPtr context_;
  std::optional<std::string> digest_;
  Instant timestamp_;
  InFlight<Outcome> commits_;
};

/// With no rows, a write still creates or empties its one table, and is still judged.
PCollection<Outcome> Seed(Pipeline& pipeline, const ContextPtr& context) {
  return pipeline | Impulse() | Named("Seed", Map([context](Unit) {
                                        const std::optional<Target>& target =
                                            context->plan().target;
                                        return Outcome{target ? target->table.ToString() : "", {}};
                                      }));
}

void ClearLeftoversOnExit(Pipeline& pipeline, const ContextPtr& context) {
  pipeline.Plan([context, &pipeline] {
    // A later run needs the record of what this one has committed.
    if (!context->plan().may_resume) pipeline.OnExit([context] { context->leftovers().Clear(); });
    // A sink notes where it stages, which may be in other processes alone.
    const std::optional<Target>& target = context->plan().target;
    if (target && target->schema) MakeSink(*context, std::make_shared<const Target>(*target));
    return Unit();
  });
}

}  // namespace

WriteResult WriteBounded(const ContextPtr& context, Routed rows) {
  Pipeline& pipeline = rows.pipeline();
  const auto [first, later] = rows | ParDo([context] { return Stage(context); });
  const Sorted sorted = SortOutcomes(
      Flatten(first, later | GroupByKey() | ParDo([context] { return StageGroup(context); })));
  if (context->spec().is_direct()) return Announce(context->spec(), sorted.failed, sorted.parts);

  ClearLeftoversOnExit(pipeline, context);
  // A run that cannot keep its failed rows must leave the tables as they were.
  const PCollection<Tally> tallies =
      internal::CompleteAfterReadersOf(sorted.failed, sorted.tallies);
  const auto view = tallies | AsIterable();
  const auto committed = Flatten(sorted.parts, Seed(pipeline, context)) | GroupByKey() |
                         Named("Commit", ParDo([context] { return CommitTable(context); }, view));
  return Announce(context->spec(), sorted.failed, committed);
}

}  // namespace joist::bigquery::writing
