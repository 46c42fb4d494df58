#include "runners/local/drivers/source_drivers.h"

#include "joist/model/kv.h"

namespace joist::local {

std::vector<Task> ImpulseDriver::Open(const Clocks& /*clocks*/) {
  return std::vector<Task>(std::exchange(has_fired_, true) ? 0 : 1);
}

void ImpulseDriver::Run(Task& /*task*/, exec::StageRunner& stage) {
  internal::Batch<Unit> batch;
  batch.Add(Unit());
  stage.input().Receive(batch);
}

Duration TestStreamDriver::NextTimeAdvance() const {
  return has_more() ? script_[next_].processing_time.value_or(Duration()) : Duration();
}

std::vector<Task> TestStreamDriver::Open(const Clocks& /*clocks*/) {
  std::vector<Task> tasks;
  if (!has_more()) return tasks;
  const internal::ScriptedEvent& event = script_[next_++];
  watermark_ = event.watermark.value_or(watermark_);
  if (event.elements && !event.elements->empty()) tasks.push_back({event.elements->Copy()});
  return tasks;
}

void TestStreamDriver::Snapshot(const Save& save) {
  Encoder record;
  Encode(std::pair(next_, watermark_), record);
  save(record.view());
}

void TestStreamDriver::Restore(std::string_view record, exec::StageRunner& /*stage*/) {
  Decoder in(record);
  std::tie(next_, watermark_) = Decode<std::pair<std::size_t, Instant>>(in);
}

}  // namespace joist::local
