#include "runners/local/drivers/pipelined_driver.h"

#include <algorithm>

#include "runners/local/keyed/partition.h"

namespace joist::local {

using internal::AnyBatch;

namespace {

Instant EarliestTimestamp(const AnyBatch& batch) {
  const auto& timestamps = batch.stamps.timestamps;
  return timestamps.each.empty() ? timestamps.shared : std::ranges::min(timestamps.each);
}

}  // namespace

PipelinedDriver::PipelinedDriver(const internal::Step& step, std::vector<ViewDriver*> views,
                                 Storage& storage)
    : step_(step), views_(std::move(views)), storage_(storage) {}

void PipelinedDriver::Keep(std::unique_ptr<AnyBatch> batch, Instant hold, Instant until,
                           std::uint64_t views_version) {
  StoredBatch stored(std::move(batch), storage_);
  if (until == kMaxInstant && storage_.over_budget()) stored.Spill();
  const std::lock_guard lock(mutex_);
  waiting_.push_back({std::move(stored), hold, until, views_version});
}

void PipelinedDriver::Park(std::unique_ptr<AnyBatch> batch) {
  const Instant hold = EarliestTimestamp(*batch);
  Keep(std::move(batch), hold, kMaxInstant, 0);
}

void PipelinedDriver::Defer(std::unique_ptr<AnyBatch> work, Instant watermark, Instant until) {
  Keep(std::move(work), watermark, until, 0);
}

std::vector<Task> PipelinedDriver::Open(const Clocks& clocks) {
  views_version_ = 1;
  for (const ViewDriver* view : views_) views_version_ += view->version();
  return TakeDue(clocks.now);
}

std::vector<Task> PipelinedDriver::TakeDue(Instant now) {
  const std::lock_guard lock(mutex_);
  std::vector<Task> tasks;
  std::vector<Waiting> staying;
  for (Waiting& waiting : waiting_) {
    const bool is_due = waiting.until == kMaxInstant ? waiting.views_version != views_version_
                                                     : waiting.until <= now;
    is_due ? tasks.push_back({.stored = std::move(waiting.batch)})
           : staying.push_back(std::move(waiting));
  }
  waiting_ = std::move(staying);
  return tasks;
}

void PipelinedDriver::Run(Task& task, exec::StageRunner& stage) {
  std::unique_ptr<AnyBatch> batch;
  stage.AsRoot([&] {
    batch = task.stored ? task.stored->Load() : std::move(task.batch);
    if (step_.kind == internal::Step::Kind::kParDo) batch = TakeReady(std::move(batch));
  });
  if (!batch->empty()) stage.input().Receive(*batch);
}

std::unique_ptr<AnyBatch> PipelinedDriver::TakeReady(std::unique_ptr<AnyBatch> batch) {
  batch->AssignWindows();
  const auto& windows = batch->stamps.windows;
  using Status = ViewDriver::Status;
  const auto status_for = [&](const Window& window) {
    Status worst = Status::kReady;
    for (const ViewDriver* view : views_) worst = std::min(worst, view->StatusFor(window));
    return worst;
  };
  Status status = status_for(windows[0]);
  if (status == Status::kReady && windows.each.empty()) return batch;

  std::vector<std::uint32_t> ready;
  std::vector<std::uint32_t> pending;
  for (std::uint32_t i = 0; i < batch->size(); ++i) {
    if (i > 0 && windows[i] != windows[i - 1]) status = status_for(windows[i]);
    if (status == Status::kGone) {
      CountDroppedLate(1);
    } else {
      (status == Status::kReady ? ready : pending).push_back(i);
    }
  }
  if (status == Status::kReady && ready.size() == batch->size()) return batch;
  if (pending.size() == batch->size()) {
    ParkPending(batch->Take());
    return batch;
  }
  if (!pending.empty()) ParkPending(batch->Select(pending));
  return batch->Select(ready);
}

void PipelinedDriver::ParkPending(std::unique_ptr<AnyBatch> batch) {
  const Instant hold = EarliestTimestamp(*batch);
  Keep(std::move(batch), hold, kMaxInstant, views_version_);
}

Wakes PipelinedDriver::Close(Instant /*input_watermark*/) {
  Wakes wakes;
  for (const Waiting& waiting : waiting_) {
    wakes.Include(
        {.clock = waiting.until, .hold = std::min(waiting.hold, Window().max_timestamp())});
  }
  return wakes;
}

void PipelinedDriver::Snapshot(const Save& save) {
  Encoder record;
  for (Waiting& waiting : waiting_) {
    record.Truncate(0);
    Encode(std::pair(waiting.hold, waiting.until), record);
    waiting.batch.Encode(record);
    save(record.view());
  }
}

void PipelinedDriver::Restore(std::string_view record, exec::StageRunner& /*stage*/) {
  Decoder in(record);
  const auto [hold, until] = Decode<std::pair<Instant, Instant>>(in);
  auto batch = step_.inputs.front()->prototype->NewEmpty();
  batch->Decode(in);
  Keep(std::move(batch), hold, until, 0);
}

}  // namespace joist::local
