#include "runners/local/drivers/driver.h"
#include "runners/local/keyed/partition.h"
#include "runners/local/storage/shuffle.h"

namespace joist::local {
namespace {

using internal::Step;

// Bounded input is cut finely, so that a partition fits in memory and mostly in the cache. A
// stream has little in each round, and its snapshots rely on this number.
constexpr int kBoundedBits = 9;
constexpr int kStreamingBits = 4;
constexpr int kRefinementBits = 6;
/// A partition this many times the mean is nearly all one key, so cutting it would only copy it.
constexpr std::size_t kSkew = 32;

std::size_t BytesOf(const std::vector<StoredBatch>& batches) {
  std::size_t bytes = 0;
  for (const StoredBatch& stored : batches) bytes += stored.bytes();
  return bytes;
}

class ShuffleInlet final : public Inlet {
 public:
  explicit ShuffleInlet(Shuffle& shuffle) : writer_(shuffle) {}
  void Receive(internal::AnyBatch& batch) override { writer_.Write(batch); }
  void Close() override { writer_.Close(); }

 private:
  Shuffle::Writer writer_;
};

class KeyedDriver final : public Driver {
 public:
  KeyedDriver(const Step& step, Storage& storage, bool checking)
      : step_(step),
        storage_(storage),
        checking_(checking),
        shuffle_(*step.keys, LayoutFor(step), storage),
        partitions_(shuffle_.layout().partitions()),
        wakes_(partitions_.size()) {}

  std::unique_ptr<Inlet> NewInlet() override { return std::make_unique<ShuffleInlet>(shuffle_); }

  std::vector<Task> Open(const Clocks& clocks) override {
    clocks_ = clocks;
    std::vector<Task> tasks;
    if (IsBounded() && clocks.watermark != kMaxInstant) return tasks;
    round_bytes_ = 0;
    for (std::size_t i = 0; i < partitions_.size(); ++i) {
      round_bytes_ += BytesOf(shuffle_.partition(i));
      if (!shuffle_.partition(i).empty() || wakes_[i].IsDue(clocks))
        tasks.push_back({.partition = i});
    }
    return tasks;
  }

  void Run(Task& task, exec::StageRunner& stage) override {
    std::vector<StoredBatch> input = std::exchange(shuffle_.partition(task.partition), {});
    stage.AsRoot([&] {
      if (IsBounded()) return RunWhole(std::move(input), shuffle_.layout(), stage);
      if (checking_ && partitions_[task.partition]) {
        const std::unique_ptr<Partition> old = std::move(partitions_[task.partition]);
        old->Snapshot(
            [&](std::string_view record) { PartitionAt(task.partition).Restore(record, stage); });
      }
      Partition& partition = PartitionAt(task.partition);
      partition.Run(std::move(input), clocks_, stage);
      wakes_[task.partition] = partition.NextWakes();
    });
  }

  // Bounded input waits in the shuffle until all of it is there.
  Wakes Close(Instant input_watermark) override {
    if (IsBounded()) return {.hold = input_watermark == kMaxInstant ? kMaxInstant : kMinInstant};
    Wakes all;
    for (const Wakes& wakes : wakes_) all.Include(wakes);
    return all;
  }

  void Snapshot(const Save& save) override {
    Encoder record;
    for (std::size_t i = 0; i < partitions_.size(); ++i) {
      const auto begin = [&]() -> Encoder& {
        record.Truncate(0);
        record.Varint(i);
        return record;
      };
      for (StoredBatch& stored : shuffle_.partition(i)) {
        stored.Encode(begin());
        save(record.view());
      }
      if (!partitions_[i]) continue;
      partitions_[i]->Snapshot([&](std::string_view kept) {
        begin().Sized(kept);
        save(record.view());
      });
    }
  }

  void Restore(std::string_view record, exec::StageRunner& stage) override {
    Decoder in(record);
    const std::size_t index = in.Varint();
    if (index >= partitions_.size()) Decoder::ThrowDamaged();
    if (IsBounded()) {
      auto batch = step_.inputs.front()->prototype->NewEmpty();
      batch->Decode(in);
      StoredBatch& stored = shuffle_.partition(index).emplace_back(std::move(batch), storage_);
      if (storage_.over_budget()) stored.Spill();
    } else {
      PartitionAt(index).Restore(in.Sized(), stage);
      wakes_[index] = {.watermark = kMinInstant};
    }
  }

 private:
  static bool IsBuffered(const Step& step) {
    return step.kind == Step::Kind::kGroupByKey && SuitsBufferedGrouping(step);
  }

  static Shuffle::Layout LayoutFor(const Step& step) {
    const internal::Collection& input = *step.inputs.front();
    return {.bits = input.bounded ? kBoundedBits : kStreamingBits,
            .keeps_stamps = !IsBuffered(step) || input.windowing.windows != GlobalWindows(),
            .outlasts_rounds = input.bounded};
  }

  bool IsBounded() const { return step_.inputs.front()->bounded; }

  std::unique_ptr<Partition> NewPartition() const {
    if (step_.kind == Step::Kind::kStatefulParDo) return NewStatefulPartition(step_, storage_);
    return IsBuffered(step_) ? NewBufferedGrouping(step_, storage_)
                             : NewTriggeredGrouping(step_, storage_);
  }

  Partition& PartitionAt(std::size_t index) {
    if (!partitions_[index]) partitions_[index] = NewPartition();
    return *partitions_[index];
  }

  /// A partition too large for memory is cut once more. One that is still too large then, or that
  /// dwarfs the others, has a giant key, whose values go to pages.
  void RunWhole(std::vector<StoredBatch> input, const Shuffle::Layout& layout,
                exec::StageRunner& stage) const {
    const std::size_t bytes = BytesOf(input);
    const bool is_skewed = bytes > round_bytes_ / partitions_.size() * kSkew;
    if (bytes <= GroupableBytes(storage_) || is_skewed || layout.skipped_bits > 0) {
      return NewPartition()->Run(std::move(input), {kMinInstant, kMaxInstant, clocks_.now}, stage);
    }
    Shuffle finer(*step_.keys, {kRefinementBits, layout.bits, layout.keeps_stamps}, storage_);
    Shuffle::Writer writer(finer);
    for (StoredBatch& stored : input) writer.Write(*stored.Load());
    writer.Close();
    for (std::size_t i = 0; i < finer.layout().partitions(); ++i) {
      if (!finer.partition(i).empty())
        RunWhole(std::move(finer.partition(i)), finer.layout(), stage);
    }
  }

  const Step& step_;
  Storage& storage_;
  bool checking_;
  Shuffle shuffle_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  std::vector<Wakes> wakes_;
  Clocks clocks_;
  std::size_t round_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Driver> NewKeyedDriver(const Step& step, Storage& storage, bool checking) {
  return std::make_unique<KeyedDriver>(step, storage, checking);
}

}  // namespace joist::local
