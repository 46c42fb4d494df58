#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "exec/stage_runner.h"
#include "runners/local/clocks.h"
#include "runners/local/storage/storage.h"

namespace joist::local {

/// A piece of a stage's work for one thread. The driver that made it knows which members count.
struct Task {
  std::unique_ptr<internal::AnyBatch> batch;
  std::optional<StoredBatch> stored;
  std::size_t partition = 0;
};

/// One thread's way into a stage from a stage upstream.
class Inlet : public internal::Receiver {
 public:
  /// Called when the upstream bundle finishes.
  virtual void Close() {}
};

/// Stands in for the root step of a stage: holds its input and state, and cuts them into tasks.
///
/// A run is a series of rounds. In each, Open is called, then Run from many threads, then Close.
/// A driver either has inlets of its own and opens once everything upstream is done for the
/// round, or is a PipelinedDriver.
class Driver {
 public:
  using Save = std::function<void(std::string_view record)>;

  virtual ~Driver() = default;

  virtual std::unique_ptr<Inlet> NewInlet() { return nullptr; }
  virtual std::vector<Task> Open(const Clocks& clocks) = 0;
  virtual void Run(Task& task, exec::StageRunner& stage) = 0;
  /// Returns what the stage now waits for, and what holds its output watermark.
  virtual Wakes Close(Instant input_watermark) = 0;

  /// Between rounds: everything that it keeps, as records that Restore takes back.
  virtual void Snapshot(const Save& save) = 0;
  virtual void Restore(std::string_view record, exec::StageRunner& stage) = 0;
};

/// The processing time: that of the system, or of a TestStream.
class Clock {
 public:
  Instant Now() const {
    return scripted_.value_or(
        std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()));
  }
  bool is_scripted() const { return scripted_.has_value(); }
  /// Between rounds.
  void Script(Instant now) { scripted_ = now; }

 private:
  std::optional<Instant> scripted_;
};

/// For a GroupByKey or a stateful ParDo. If `checking`, state is encoded and decoded between
/// rounds.
std::unique_ptr<Driver> NewKeyedDriver(const internal::Step& step, Storage& storage, bool checking);

}  // namespace joist::local
