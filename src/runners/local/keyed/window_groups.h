#pragma once

#include <absl/container/inlined_vector.h>

#include <map>
#include <memory>
#include <optional>

#include "joist/model/windowing.h"
#include "runners/local/keyed/key_store.h"
#include "runners/local/keyed/trigger_machine.h"

namespace joist::local {

/// What is the same for every key of a grouping.
struct GroupingRules {
  const Windowing& windowing;
  const internal::Grouper& grouper;
  TriggerMachine trigger;
  bool merges;
  /// If false, a window's only pane is the one at its expiry.
  bool consults_trigger;
  Clocks clocks;
};

/// One key's windows, with Beam's rules for lateness, merging, panes and holds.
class WindowGroups final : public KeyState {
 public:
  /// Adds the values as an element of the step's output, and forgets them unless `keep`.
  using Emit = std::function<void(internal::GroupedValues& values, bool keep, const Stamp& stamp)>;

  explicit WindowGroups(const GroupingRules& rules) : rules_(rules) {}

  /// Takes an element of a window that has not expired.
  void Add(internal::AnyBatch& batch, std::size_t index, Instant timestamp, const Window& window);
  /// Fires what the new elements make ready, and then what the new watermark does.
  void Advance(const Emit& emit);

  bool empty() const override { return groups_.empty(); }
  Wakes NextWakes() override;
  void Encode(Encoder& out) const override;
  void Decode(Decoder& in) override;
  std::size_t bytes() const override;
  bool Spill(internal::Spiller& spiller, std::size_t min_bytes) override;

 private:
  struct Progress {
    std::optional<Pane> last_pane;
    bool has_new_values = false;     // since the last pane
    bool has_unseen_values = false;  // since the trigger was last asked
    bool watermark_passed = false;
    Instant hold = kMaxInstant;  // the next pane's timestamp, if it has a value that is on time
  };

  struct Group {
    Progress progress;
    absl::InlinedVector<TriggerMachine::Cell, 1> trigger;
    std::unique_ptr<internal::GroupedValues> values;  // null once the trigger has finished
  };

  using Groups = std::map<Window, Group>;

  Group NewGroup(const Window& window) const;
  Groups::iterator FindOrMerge(const Window& window);
  Groups::iterator Extend(Groups::iterator at, const Window& other);
  void Absorb(Group& into, Group& from, const Window& merged) const;
  Instant CombineHolds(Instant a, Instant b, const Window& window) const;
  void FireIfReady(const Window& window, Group& group, Instant watermark, const Emit& emit);
  void EmitPane(const Window& window, Group& group, Instant watermark, bool is_last,
                const Emit& emit);

  const GroupingRules& rules_;
  Groups groups_;
};

}  // namespace joist::local
