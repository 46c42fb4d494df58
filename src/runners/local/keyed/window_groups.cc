#include "runners/local/keyed/window_groups.h"

#include "runners/local/keyed/partition.h"

namespace joist::local {
namespace {

constexpr std::size_t kMostScanned = 16;
constexpr std::size_t kNodeOverhead = 48;

}  // namespace

Instant WindowGroups::PastExpiry(const Window& window) const {
  return internal::ExpiryOf(window, rules_.windowing.allowed_lateness) + Duration(1);
}

Wakes WindowGroups::WakesOf(const Window& window, const Group& group) const {
  const Progress& progress = group.progress;
  if (progress.unseen > 0) return {.watermark = kMinInstant};
  return {progress.watermark_passed ? PastExpiry(window) : window.end, progress.deadline,
          progress.hold};
}

void WindowGroups::Unlist(Groups::iterator at) {
  if (index_) index_->Remove(at->first, WakesOf(at->first, at->second));
}

void WindowGroups::List(Groups::iterator at) {
  if (index_) index_->Add(at->first, WakesOf(at->first, at->second));
}

void WindowGroups::IndexIfMany() {
  if (index_ || groups_.size() <= kMostScanned) return;
  index_ = std::make_unique<WindowIndex>();
  for (auto at = groups_.begin(); at != groups_.end(); ++at) List(at);
}

void WindowGroups::Add(internal::AnyBatch& batch, std::size_t index, Instant timestamp,
                       const Window& window) {
  const auto at = FindOrMerge(window);
  auto& [merged, group] = *at;
  // The empty partial of a global combine stands for no element, and still makes a pane.
  const std::int64_t count = std::max<std::int64_t>(group.values->Add(batch, index), 1);
  Progress& progress = group.progress;
  progress.unemitted += count;
  progress.unseen += count;

  // A late element holds nothing: the watermark cannot go back for it.
  const bool uses_end = rules_.windowing.timestamps == TimestampCombiner::kEndOfWindow;
  const Instant hold = std::min(uses_end ? kMaxInstant : timestamp, merged.max_timestamp());
  if (hold >= rules_.clocks.previous_watermark) {
    progress.hold = CombineHolds(progress.hold, hold, merged);
  }
  List(at);
}

Instant WindowGroups::CombineHolds(Instant a, Instant b, const Window& window) const {
  if (a == kMaxInstant && b == kMaxInstant) return kMaxInstant;
  const TimestampCombiner combiner = rules_.windowing.timestamps;
  if (combiner == TimestampCombiner::kEndOfWindow) return window.max_timestamp();
  const bool takes_least =
      combiner == TimestampCombiner::kEarliest || a == kMaxInstant || b == kMaxInstant;
  return takes_least ? std::min(a, b) : std::max(a, b);
}

WindowGroups::Groups::iterator WindowGroups::FindOrMerge(const Window& window) {
  // Neighbours never merge with each other, so only those of the new window need a look.
  const auto joins = [&](const Window& earlier, const Window& later) {
    return rules_.merges && rules_.windowing.windows->ShouldMerge(earlier, later);
  };
  auto at = groups_.lower_bound(window);
  if (at != groups_.end() && at->first == window) {
    Unlist(at);
    return at;
  }
  if (at != groups_.begin() && joins(std::prev(at)->first, window)) {
    --at;
  } else if (at == groups_.end() || !joins(window, at->first)) {
    const Progress progress{.watermark_passed = rules_.clocks.previous_watermark >= window.end};
    return groups_.emplace_hint(at, window, Group{progress, {}, rules_.grouper.NewValues()});
  }
  Unlist(at);
  at = Extend(at, window);
  while (std::next(at) != groups_.end() && joins(at->first, std::next(at)->first)) {
    Unlist(std::next(at));
    auto absorbed = groups_.extract(std::next(at));
    at = Extend(at, absorbed.key());
    Absorb(at->second, absorbed.mapped(), at->first);
  }
  return at;
}

// The result is a new window, so its panes are counted afresh.
WindowGroups::Groups::iterator WindowGroups::Extend(Groups::iterator at, const Window& other) {
  const Window spanning{std::min(at->first.start, other.start), std::max(at->first.end, other.end)};
  if (spanning == at->first) return at;
  const auto next = std::next(at);
  auto node = groups_.extract(at);
  node.key() = spanning;
  Progress& progress = node.mapped().progress;
  progress.last_pane.reset();
  progress.watermark_passed = rules_.clocks.previous_watermark >= spanning.end;
  progress.hold = CombineHolds(progress.hold, kMaxInstant, spanning);
  return groups_.insert(next, std::move(node));
}

void WindowGroups::Absorb(Group& into, Group& from, const Window& merged) const {
  into.values->Absorb(*from.values);
  if (into.trigger.empty()) {
    into.trigger = std::move(from.trigger);
  } else if (!from.trigger.empty()) {
    rules_.trigger.Merge(into.trigger, from.trigger);
  }
  into.progress.unemitted += from.progress.unemitted;
  into.progress.unseen += from.progress.unseen;
  into.progress.hold = CombineHolds(into.progress.hold, from.progress.hold, merged);
}

void WindowGroups::Advance(const Emit& emit) {
  const auto advance = [&](Groups::iterator at) {
    Unlist(at);
    if (AdvanceGroup(at->first, at->second, emit)) return List(at);
    groups_.erase(at);
  };
  if (index_) {
    for (const Window& window : index_->Due(rules_.clocks)) advance(groups_.find(window));
  } else {
    for (auto at = groups_.begin(); at != groups_.end();) advance(at++);
    IndexIfMany();
  }
  while (!closed_.empty() && PastExpiry(*closed_.begin()) <= rules_.clocks.watermark) {
    closed_.erase(closed_.begin());
  }
}

bool WindowGroups::AdvanceGroup(const Window& window, Group& group, const Emit& emit) {
  const Clocks& clocks = rules_.clocks;
  Progress& progress = group.progress;
  if (const std::int64_t unseen = std::exchange(progress.unseen, 0);
      unseen > 0 && rules_.consults_trigger) {
    if (closed_.contains(window)) {
      CountDroppedClosed(progress.unemitted);
      return false;
    }
    group.trigger.resize(rules_.trigger.cell_count());
    rules_.trigger.OnElements(group.trigger, unseen, {progress.watermark_passed, clocks.now});
    if (!FireIfReady(window, group, clocks.previous_watermark, emit)) return false;
  }
  if (clocks.watermark >= PastExpiry(window)) {
    EmitPane(window, group, clocks.watermark, /*is_last=*/true, emit);
    return false;
  }
  if (rules_.consults_trigger && WakesOf(window, group).IsDue(clocks) &&
      !FireIfReady(window, group, clocks.watermark, emit)) {
    return false;
  }
  progress.watermark_passed = clocks.watermark >= window.end;
  return true;
}

bool WindowGroups::FireIfReady(const Window& window, Group& group, Instant watermark,
                               const Emit& emit) {
  const TriggerMachine::Moment moment{watermark >= window.end, rules_.clocks.now};
  if (rules_.trigger.ShouldFire(group.trigger, moment)) {
    rules_.trigger.OnFire(group.trigger, moment);
    const bool is_finished = TriggerMachine::IsFinished(group.trigger);
    EmitPane(window, group, watermark, is_finished, emit);
    if (is_finished) {
      closed_.insert(window);
      return false;
    }
  }
  group.progress.deadline = TriggerMachine::NextDeadline(group.trigger, moment.now);
  return true;
}

void WindowGroups::EmitPane(const Window& window, Group& group, Instant watermark, bool is_last,
                            const Emit& emit) {
  const Windowing& windowing = rules_.windowing;
  Progress& progress = group.progress;
  const std::optional<Pane>& last = progress.last_pane;

  Pane pane{.is_first = !last, .is_last = is_last, .index = last ? last->index + 1 : 0};
  pane.on_time_index = last ? last->on_time_index + 1 : 0;
  const bool output_is_past = progress.watermark_passed && progress.hold == kMaxInstant;
  if (output_is_past || (last && last->timing != Timing::kEarly)) {
    pane.timing = Timing::kLate;
  } else if (watermark >= window.end) {
    pane.timing = Timing::kOnTime;
  } else {
    pane.timing = Timing::kEarly;
    pane.on_time_index = -1;
  }

  const bool is_wanted =
      progress.unemitted > 0 ||
      (pane.timing == Timing::kOnTime && windowing.on_time_pane == EmptyPane::kEmit) ||
      (is_last && windowing.closing_pane == EmptyPane::kEmit);
  if (is_wanted) {
    const bool keep = windowing.accumulation == Accumulation::kAccumulating && !is_last;
    emit(*group.values, keep, {std::min(progress.hold, window.max_timestamp()), window, pane});
    progress.last_pane = pane;
  }
  progress.unemitted = 0;
  progress.hold = kMaxInstant;
}

Wakes WindowGroups::NextWakes() {
  Wakes wakes;
  if (index_) {
    wakes = index_->Earliest();
  } else {
    for (const auto& [window, group] : groups_) wakes.Include(WakesOf(window, group));
  }
  if (!closed_.empty()) wakes.Include({.watermark = PastExpiry(*closed_.begin())});
  return wakes;
}

void WindowGroups::Encode(Encoder& out) const {
  out.Varint(groups_.size());
  for (const auto& [window, group] : groups_) {
    joist::Encode(std::tie(window, group.progress, group.trigger), out);
    group.values->Encode(out);
  }
  out.Varint(closed_.size());
  for (const Window& window : closed_) joist::Encode(window, out);
}

void WindowGroups::Decode(Decoder& in) {
  for (std::uint64_t left = in.Varint(); left > 0; --left) {
    Group& group = groups_[joist::Decode<Window>(in)];
    group.progress = joist::Decode<Progress>(in);
    group.trigger = joist::Decode<decltype(group.trigger)>(in);
    (group.values = rules_.grouper.NewValues())->Decode(in);
  }
  for (std::uint64_t left = in.Varint(); left > 0; --left) {
    closed_.insert(joist::Decode<Window>(in));
  }
  IndexIfMany();
}

std::size_t WindowGroups::bytes() const {
  std::size_t total = sizeof(*this) + closed_.size() * (sizeof(Window) + kNodeOverhead);
  for (const auto& [window, group] : groups_) {
    total += sizeof(Groups::value_type) + kNodeOverhead + group.values->bytes();
  }
  return total + (index_ ? index_->bytes() : 0);
}

bool WindowGroups::Spill(internal::Spiller& spiller, std::size_t min_bytes) {
  bool has_pages = false;
  for (auto& [window, group] : groups_) {
    if (group.values->Spill(spiller, min_bytes)) has_pages = true;
  }
  return has_pages;
}

}  // namespace joist::local
