#include "joist/model/internal/stateful_operator.h"
#include "runners/local/keyed/key_store.h"
#include "runners/local/keyed/keyed_input.h"
#include "runners/local/keyed/partition.h"

namespace joist::local {
namespace {

using internal::TimerAccess;

/// A DoFn's State for one key in one window.
class WindowState final : public KeyState {
 public:
  WindowState(std::unique_ptr<internal::UserState> cells, bool observes_expiry)
      : cells(std::move(cells)), observes_expiry_(observes_expiry) {}

  /// The timer, in event time or not, that is set for the earliest time. Null if none is set.
  Timer* Earliest(bool in_event_time) const {
    Timer* earliest = nullptr;
    for (std::size_t i = 0; Timer* timer = cells->timer(i); ++i) {
      if (timer->empty() || TimerAccess::InEventTime(*timer) != in_event_time) continue;
      if (!earliest || TimerAccess::Earliest(*timer) < TimerAccess::Earliest(*earliest)) {
        earliest = timer;
      }
    }
    return earliest;
  }

  // OnWindowExpiration is owed even to a key whose state is empty. Not so in the global window,
  // where a stream would have to remember every key for ever.
  bool empty() const override {
    const bool awaits_expiry = observes_expiry_ && max_timestamp != Window().max_timestamp();
    return !cells || (!awaits_expiry && cells->empty());
  }

  Wakes NextWakes() override {
    Wakes wakes{.watermark = expiry + Duration(1)};
    if (observes_expiry_) wakes.hold = max_timestamp;
    for (std::size_t i = 0; const Timer* timer = cells->timer(i); ++i) {
      if (timer->empty()) continue;
      const Instant time = TimerAccess::Earliest(*timer);
      wakes.Include(TimerAccess::InEventTime(*timer) ? Wakes{.watermark = time + Duration(1)}
                                                     : Wakes{.clock = time});
      wakes.hold = std::min(wakes.hold, TimerAccess::Hold(*timer));
    }
    return wakes;
  }

  void Encode(Encoder& out) const override {
    joist::Encode(std::tie(max_timestamp, expiry), out);
    cells->Encode(out);
  }
  void Decode(Decoder& in) override {
    std::tie(max_timestamp, expiry) = joist::Decode<std::pair<Instant, Instant>>(in);
    cells->Decode(in);
  }
  std::size_t bytes() const override { return sizeof(*this) + cells->bytes(); }
  bool Spill(internal::Spiller& spiller, std::size_t min_bytes) override {
    return cells->Spill(spiller, min_bytes);
  }

  std::unique_ptr<internal::UserState> cells;  // null once the window has expired
  Instant max_timestamp;
  Instant expiry;

 private:
  bool observes_expiry_;
};

class StatefulPartition final : public Partition {
 public:
  StatefulPartition(const internal::Step& step, Storage& storage)
      : store_(
            [this] {
              return std::make_unique<WindowState>(calls_->NewState(), calls_->observes_expiry());
            },
            storage),
        input_(step, store_) {}

  void Run(std::vector<StoredBatch> input, const Clocks& clocks,
           exec::StageRunner& stage) override {
    Attach(stage);
    calls_->Begin();
    input_.ForEach(
        input, clocks,
        [&](internal::AnyBatch& batch, std::size_t index, const Window& window, Instant expiry) {
          auto& state = static_cast<WindowState&>(input_.StateOf(index, window));
          state.max_timestamp = window.max_timestamp();
          state.expiry = expiry;
          calls_->OnElement(batch, index, *state.cells);
        });
    store_.Advance(clocks, [&](KeyStore::Entry& entry) {
      Advance(WindowedKey::Parse(entry.key), static_cast<WindowState&>(*entry.state), clocks);
    });
    calls_->End();
  }

  Wakes NextWakes() override { return store_.Earliest(); }

  void Snapshot(const std::function<void(std::string_view)>& save) override {
    store_.Snapshot(save);
  }
  void Restore(std::string_view record, exec::StageRunner& stage) override {
    Attach(stage);
    store_.Restore(record);
  }

 private:
  void Attach(exec::StageRunner& stage) {
    calls_ = &dynamic_cast<internal::StatefulCalls&>(*stage.root_operator());
  }

  void Advance(const WindowedKey& at, WindowState& state, const Clocks& clocks) {
    const auto fire_next = [&](bool in_event_time, Instant until) {
      Timer* const timer = state.Earliest(in_event_time);
      if (timer == nullptr || TimerAccess::Earliest(*timer) > until) return false;
      calls_->OnTimer(at.key, at.window, *state.cells, TimerAccess::TakeEarliest(*timer));
      return true;
    };
    const auto fire_due = [&] {
      while (fire_next(true, clocks.watermark - Duration(1)) || fire_next(false, clocks.now)) {
      }
    };
    fire_due();
    if (clocks.watermark <= state.expiry) return;

    // Each pending processing timer fires once: one that sets itself again would never end.
    std::vector<FiredTimer> pending;
    while (Timer* timer = state.Earliest(false))
      pending.push_back(TimerAccess::TakeEarliest(*timer));
    for (const FiredTimer& timer : pending) calls_->OnTimer(at.key, at.window, *state.cells, timer);
    fire_due();
    if (!state.empty()) calls_->OnExpiry(at.key, at.window, *state.cells);
    state.cells.reset();
  }

  internal::StatefulCalls* calls_ = nullptr;  // of the thread that is running the partition
  KeyStore store_;
  KeyedInput input_;
};

}  // namespace

std::unique_ptr<Partition> NewStatefulPartition(const internal::Step& step, Storage& storage) {
  return std::make_unique<StatefulPartition>(step, storage);
}

}  // namespace joist::local
