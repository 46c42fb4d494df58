#include "runners/local/keyed/window_groups.h"

#include "runners/local/keyed/partition.h"

namespace joist::local {

WindowGroups::Group WindowGroups::NewGroup(const Window& window) const {
  Group group{.values = rules_.grouper.NewValues()};
  group.progress.watermark_passed = rules_.clocks.previous_watermark > window.max_timestamp();
  group.trigger.resize(rules_.trigger.cell_count());
  return group;
}

void WindowGroups::Add(internal::AnyBatch& batch, std::size_t index, Instant timestamp,
                       const Window& window) {
  auto& [merged, group] = *FindOrMerge(window);
  if (!group.values) return CountDroppedClosed(rules_.grouper.WeightOf(batch, index));
  const std::int64_t count = group.values->Add(batch, index);
  if (rules_.consults_trigger) {
    rules_.trigger.OnElements(group.trigger, count, rules_.clocks.now);
  }
  Progress& progress = group.progress;
  progress.has_new_values = progress.has_unseen_values = true;

  // A late element holds nothing: the watermark cannot go back for it.
  const bool uses_end = rules_.windowing.timestamps == TimestampCombiner::kEndOfWindow;
  const Instant hold = uses_end ? merged.max_timestamp() : timestamp;
  if (std::min(hold, merged.max_timestamp()) >= rules_.clocks.previous_watermark) {
    progress.hold = CombineHolds(progress.hold, hold, merged);
  }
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
  auto at = groups_.lower_bound(window);
  if (at != groups_.end() && at->first == window) return at;
  if (!rules_.merges) return groups_.emplace_hint(at, window, NewGroup(window));

  // Neighbours never merge with each other, so only those of the new window need a look.
  const WindowFn& windows = *rules_.windowing.windows;
  const auto joins = [&](Groups::iterator earlier, const Window& later) {
    return windows.ShouldMerge(earlier->first, later);
  };
  if (at != groups_.begin() && joins(std::prev(at), window)) {
    at = Extend(std::prev(at), window);
  } else if (at != groups_.end() && windows.ShouldMerge(window, at->first)) {
    at = Extend(at, window);
  } else {
    return groups_.emplace_hint(at, window, NewGroup(window));
  }
  while (std::next(at) != groups_.end() && joins(at, std::next(at)->first)) {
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
  progress.watermark_passed = rules_.clocks.previous_watermark > spanning.max_timestamp();
  progress.hold = CombineHolds(progress.hold, kMaxInstant, spanning);
  if (node.mapped().values)
    rules_.trigger.OnGrowth(node.mapped().trigger, progress.watermark_passed);
  return groups_.insert(next, std::move(node));
}

// If just one of the two has closed, the merged window stays open, so that no value is lost.
void WindowGroups::Absorb(Group& into, Group& from, const Window& merged) const {
  if (!from.values) return;
  if (!into.values) into = NewGroup(merged);
  into.values->Absorb(*from.values);
  rules_.trigger.Merge(into.trigger, from.trigger);
  rules_.trigger.OnGrowth(into.trigger, into.progress.watermark_passed);
  into.progress.last_pane.reset();
  into.progress.has_new_values |= from.progress.has_new_values;
  into.progress.hold = CombineHolds(into.progress.hold, from.progress.hold, merged);
}

void WindowGroups::Advance(const Emit& emit) {
  const Clocks& clocks = rules_.clocks;
  for (auto at = groups_.begin(); at != groups_.end();) {
    auto& [window, group] = *at;
    if (std::exchange(group.progress.has_unseen_values, false)) {
      FireIfReady(window, group, clocks.previous_watermark, emit);
    }
    if (clocks.watermark > internal::ExpiryOf(window, rules_.windowing.allowed_lateness)) {
      if (group.values) EmitPane(window, group, clocks.watermark, /*is_last=*/true, emit);
      at = groups_.erase(at);
      continue;
    }
    FireIfReady(window, group, clocks.watermark, emit);
    group.progress.watermark_passed = clocks.watermark > window.max_timestamp();
    ++at;
  }
}

void WindowGroups::FireIfReady(const Window& window, Group& group, Instant watermark,
                               const Emit& emit) {
  const TriggerMachine::Moment moment{watermark > window.max_timestamp(), rules_.clocks.now};
  if (!rules_.consults_trigger || !group.values) return;
  if (!rules_.trigger.ShouldFire(group.trigger, moment)) return;
  rules_.trigger.OnFire(group.trigger, moment);
  const bool is_finished = TriggerMachine::IsFinished(group.trigger);
  EmitPane(window, group, watermark, is_finished, emit);
  if (is_finished) group.values.reset();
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
  } else if (watermark > window.max_timestamp()) {
    pane.timing = Timing::kOnTime;
  } else {
    pane.timing = Timing::kEarly;
    pane.on_time_index = -1;
  }

  const bool is_wanted =
      progress.has_new_values ||
      (pane.timing == Timing::kOnTime && windowing.on_time_pane == EmptyPane::kEmit) ||
      (is_last && windowing.closing_pane == EmptyPane::kEmit);
  if (is_wanted) {
    const bool keep = windowing.accumulation == Accumulation::kAccumulating && !is_last;
    emit(*group.values, keep, {std::min(progress.hold, window.max_timestamp()), window, pane});
    progress.last_pane = pane;
  }
  progress.has_new_values = false;
  progress.hold = kMaxInstant;
}

Wakes WindowGroups::NextWakes() {
  Wakes wakes;
  for (const auto& [window, group] : groups_) {
    const Instant expiry = internal::ExpiryOf(window, rules_.windowing.allowed_lateness);
    wakes.Include(
        {(group.progress.watermark_passed ? expiry : window.max_timestamp()) + Duration(1),
         TriggerMachine::NextDeadline(group.trigger, rules_.clocks.now), group.progress.hold});
  }
  return wakes;
}

void WindowGroups::Encode(Encoder& out) const {
  out.Varint(groups_.size());
  for (const auto& [window, group] : groups_) {
    joist::Encode(std::tie(window, group.progress, group.trigger), out);
    out.Fixed(group.values != nullptr);
    if (group.values) group.values->Encode(out);
  }
}

void WindowGroups::Decode(Decoder& in) {
  for (std::uint64_t left = in.Varint(); left > 0; --left) {
    Group& group = groups_[joist::Decode<Window>(in)];
    group.progress = joist::Decode<Progress>(in);
    group.trigger = joist::Decode<decltype(group.trigger)>(in);
    if (in.Varint() != 0) (group.values = rules_.grouper.NewValues())->Decode(in);
  }
}

std::size_t WindowGroups::bytes() const {
  std::size_t total = sizeof(*this);
  for (const auto& [window, group] : groups_) {
    total += sizeof(Groups::value_type) + 48 + (group.values ? group.values->bytes() : 0);
  }
  return total;
}

bool WindowGroups::Spill(internal::Spiller& spiller, std::size_t min_bytes) {
  bool has_pages = false;
  for (auto& [window, group] : groups_) {
    if (group.values && group.values->Spill(spiller, min_bytes)) has_pages = true;
  }
  return has_pages;
}

}  // namespace joist::local
