// A hash table that outgrows the cache misses it several times for each row, which costs more than
// copying the row. So a thread tallies while its keys are few, and after that sorts rows into
// shards, whose tables are small.

#include "joist/model/group_by_key.h"
#include "model/library/rows/group_table.h"
#include "model/library/rows/planned_step.h"
#include "model/library/rows/shards.h"

namespace joist::rows {
namespace {

using internal::AnyBatch;
using internal::Batch;
using internal::StepContext;

class TallyShards final : public internal::Operator {
 public:
  TallyShards(StepContext& context, const AggregationPlan& plan)
      : context_(context),
        plan_(plan),
        table_(plan),
        sharded_(plan.in_input.keys, plan.used, plan.used_schema) {}

  void Receive(AnyBatch& batch) override {
    const std::size_t allowance = context_.memory_allowance();
    for (const RowBatch& rows : static_cast<Batch<Row>&>(batch).parts()) {
      rows.ThrowIfRejected();
      if (has_many_keys_) {
        sharded_.Add(rows);
        if (sharded_.bytes() >= std::min(ShardedRows::kFullBytes, allowance)) HoldRows();
      } else {
        table_.Add(rows, plan_.in_input);
        tallied_rows_ += rows.size();
        const std::size_t most_keys = std::max(kMostCachedKeys, tallied_rows_ / kRowsOfAHotKey);
        has_many_keys_ = table_.size() > std::min(most_keys, allowance / kLeastGroupBytes);
        if (has_many_keys_ || table_.bytes() > allowance) HoldGroups();
      }
      if (held_bytes_ >= std::min(next_fold_, allowance)) Shrink();
    }
  }

  void FinishBundle() override {
    HoldGroups();
    HoldRows();
    EmitHeld();
  }

 private:
  static constexpr std::size_t kMostCachedKeys = 1 << 16;
  /// Skewed keys repeat this often from the start, and their hot ones stay in the cache.
  static constexpr std::size_t kRowsOfAHotKey = 2;
  static constexpr std::size_t kLeastGroupBytes = 64;
  static constexpr std::size_t kLeastFoldedBytes = 128 << 20;

  void Hold(std::size_t shard, GroupPiece piece) {
    held_bytes_ += HeapBytes(piece);
    held_[shard].push_back(std::move(piece));
  }

  void HoldGroups() {
    const ShardedKeys shards(table_.keys());
    for (std::size_t shard = 0; shard < kShards; ++shard) {
      if (!shards[shard].empty()) Hold(shard, table_.Take(shards[shard]));
    }
    table_.Clear();
    tallied_rows_ = 0;
  }

  void HoldRows() {
    for (ShardRows& rows : sharded_.Take()) Hold(rows.key, {.rows = std::move(rows.value)});
  }

  /// Tallies what is held, so that memory grows with the keys and not with the rows. Where keys do
  /// not repeat enough for that, it waits for more rows, and in the end leaves them to the shuffle.
  void Shrink() {
    HoldGroups();
    std::size_t before = 0;
    std::size_t after = 0;
    for (std::size_t shard = 0; shard < kShards && after * 2 <= before; ++shard) {
      if (held_[shard].empty()) continue;
      for (const GroupPiece& piece : std::exchange(held_[shard], {})) {
        before += HeapBytes(piece);
        table_.Add(piece);
      }
      after += HeapBytes(held_[shard].emplace_back(table_.TakeAll()));
    }
    held_bytes_ = held_bytes_ + after - before;
    next_fold_ = std::max(kLeastFoldedBytes, held_bytes_ * 3);
    if (held_bytes_ * 2 > context_.memory_allowance()) EmitHeld();
  }

  void EmitHeld() {
    Batch<KV<Shard, GroupPiece>> out;
    for (std::size_t shard = 0; shard < kShards; ++shard) {
      for (GroupPiece& piece : std::exchange(held_[shard], {})) {
        out.Add({static_cast<Shard>(shard), std::move(piece)});
      }
      if (out.empty() || (!out.full() && shard + 1 < kShards)) continue;
      context_.output(0).Receive(out);
      out.Clear();
    }
    held_bytes_ = 0;
  }

  StepContext& context_;
  const AggregationPlan& plan_;
  bool has_many_keys_ = false;
  GroupTable table_;
  std::size_t tallied_rows_ = 0;  // in the table
  ShardedRows sharded_;
  std::array<std::vector<GroupPiece>, kShards> held_;
  std::size_t held_bytes_ = 0;
  std::size_t next_fold_ = kLeastFoldedBytes;
};

class FinishShards final : public internal::Operator {
 public:
  FinishShards(StepContext& context, const AggregationPlan& plan)
      : context_(context), table_(plan), out_(context.output(0), plan.output) {}

  void Receive(AnyBatch& batch) override {
    static_cast<Batch<KV<Shard, Iterable<GroupPiece>>>&>(batch).ForEach(
        [&](std::size_t index, const auto& shard) {
          const std::size_t passes = PassesOver(shard.value);
          for (std::size_t pass = 0; pass < passes; ++pass) {
            for (const GroupPiece& piece : shard.value) {
              passes == 1 ? table_.Add(piece) : table_.Add(table_.ShareOf(piece, pass, passes));
            }
            table_.EmitResults(out_, batch.stamps[index]);
          }
        });
    out_.Flush();
  }

 private:
  /// A shard that memory cannot hold is read several times, each for a share of its keys.
  std::size_t PassesOver(const Iterable<GroupPiece>& pieces) const {
    if (!pieces.is_paged()) return 1;
    std::size_t bytes = 0;
    for (const GroupPiece& piece : pieces) bytes += HeapBytes(piece);
    return std::min(bytes / (context_.memory_allowance() + 1) + 1, kShards);
  }

  StepContext& context_;
  GroupTable table_;
  RowOutput out_;
};

}  // namespace

PCollection<Row> AggregateByShard(PCollection<Row> input, const Planned<AggregationPlan>& plan) {
  const auto pieces = AddPlannedStep<TallyShards, KV<Shard, GroupPiece>>("Tally", input, plan);
  return AddPlannedStep<FinishShards, Row>("ToRows", GroupByKey().Expand(pieces), plan);
}

}  // namespace joist::rows
