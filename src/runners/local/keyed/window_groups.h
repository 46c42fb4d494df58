#pragma once

#include <absl/container/inlined_vector.h>

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "joist/model/windowing.h"
#include "runners/local/keyed/key_store.h"
#include "runners/local/keyed/trigger_machine.h"
#include "runners/local/keyed/window_index.h"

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
///
/// A round's elements are all merged before any trigger hears of them, so their order has no
/// effect. A trigger is asked only when its window has new elements, when the watermark passes the
/// window, and when one of its deadlines comes.
class WindowGroups final : public KeyState {
 public:
  /// Adds the values as an element of the step's output, and forgets them unless `keep`.
  using Emit = std::function<void(internal::GroupedValues& values, bool keep, const Stamp& stamp)>;

  explicit WindowGroups(const GroupingRules& rules) : rules_(rules) {}

  /// Takes an element of a window that has not expired.
  void Add(internal::AnyBatch& batch, std::size_t index, Instant timestamp, const Window& window);
  /// Fires what the new elements make ready, and then what the new watermark does.
  void Advance(const Emit& emit);

  bool empty() const override { return groups_.empty() && closed_.empty(); }
  Wakes NextWakes() override;
  void Encode(Encoder& out) const override;
  void Decode(Decoder& in) override;
  std::size_t bytes() const override;
  bool Spill(internal::Spiller& spiller, std::size_t min_bytes) override;

 private:
  struct Progress {
    std::optional<Pane> last_pane;
    std::int64_t unemitted = 0;  // elements since the last pane
    std::int64_t unseen = 0;     // elements that the trigger has not heard of
    bool watermark_passed = false;
    Instant hold = kMaxInstant;      // the next pane's timestamp, if it has a value that is on time
    Instant deadline = kMaxInstant;  // the trigger's next one, as of when it was last asked
  };

  struct Group {
    Progress progress;
    absl::InlinedVector<TriggerMachine::Cell, 1> trigger;  // empty until it hears of an element
    std::unique_ptr<internal::GroupedValues> values;
  };

  using Groups = std::map<Window, Group>;

  struct ByEnd {
    bool operator()(const Window& a, const Window& b) const {
      return std::tie(a.end, a.start) < std::tie(b.end, b.start);
    }
  };

  /// The first instant of the watermark at which a window has expired.
  Instant PastExpiry(const Window& window) const;
  Wakes WakesOf(const Window& window, const Group& group) const;
  /// A group is out of the index while it changes.
  void Unlist(Groups::iterator at);
  void List(Groups::iterator at);
  void IndexIfMany();

  /// The group that it returns is unlisted.
  Groups::iterator FindOrMerge(const Window& window);
  Groups::iterator Extend(Groups::iterator at, const Window& other);
  void Absorb(Group& into, Group& from, const Window& merged) const;
  Instant CombineHolds(Instant a, Instant b, const Window& window) const;

  /// These two return whether the window stays open.
  bool AdvanceGroup(const Window& window, Group& group, const Emit& emit);
  bool FireIfReady(const Window& window, Group& group, Instant watermark, const Emit& emit);
  void EmitPane(const Window& window, Group& group, Instant watermark, bool is_last,
                const Emit& emit);

  const GroupingRules& rules_;
  Groups groups_;
  /// Windows whose trigger has finished, until they expire. They no longer merge.
  std::set<Window, ByEnd> closed_;
  std::unique_ptr<WindowIndex> index_;  // null while scanning groups_ is cheaper
};

}  // namespace joist::local
