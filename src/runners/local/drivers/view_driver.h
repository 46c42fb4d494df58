#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "joist/model/internal/view_maker.h"
#include "runners/local/drivers/driver.h"

namespace joist::local {

/// Keeps the latest pane of each window of a side input. It is read only once it has closed for
/// the round, and then by any thread.
class ViewDriver final : public Driver, private internal::ViewStorage {
 public:
  explicit ViewDriver(const internal::Step& step) : step_(step) {}

  /// From worst to best. Only an element whose own window has expired can find its value gone.
  enum class Status { kGone, kPending, kReady };

  /// Each takes the window of the element that reads the side input.
  Status StatusFor(const Window& main) const;
  std::shared_ptr<const void> Get(const Window& main);

  /// Grows whenever a window may have become ready.
  std::uint64_t version() const { return version_; }
  /// Between rounds: drops the windows that end by `horizon`.
  void Forget(Instant horizon);

  std::unique_ptr<Inlet> NewInlet() override;
  std::vector<Task> Open(const Clocks& /*clocks*/) override { return {}; }
  void Run(Task& /*task*/, exec::StageRunner& /*stage*/) override {}
  Wakes Close(Instant input_watermark) override;
  void Snapshot(const Save& save) override;
  void Restore(std::string_view record, exec::StageRunner& stage) override;

 private:
  struct Entry {
    std::unique_ptr<internal::AnyBatch> pane;  // null for a window that passed with no element
    std::shared_ptr<const void> value;         // made when it is first read
  };

  void Keep(internal::AnyBatch& panes);
  Window SideWindow(const Window& main) const;
  std::shared_ptr<internal::StoredTable> NewTable() override;

  const internal::Step& step_;
  mutable std::mutex mutex_;
  std::map<Window, Entry> entries_;
  Entry nothing_;
  Instant watermark_ = kMinInstant;
  Instant forgotten_until_ = kMinInstant;  // the latest end of a window that was dropped
  std::uint64_t version_ = 0;
};

}  // namespace joist::local
