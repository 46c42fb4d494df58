#include "runners/local/keyed/trigger_machine.h"

#include <algorithm>

namespace joist::local {

using Kind = Trigger::Kind;

TriggerMachine::TriggerMachine(const Trigger& trigger) { Add(trigger); }

std::size_t TriggerMachine::Add(const Trigger& trigger) {
  const std::size_t at = nodes_.size();
  nodes_.push_back({&trigger});
  for (const Trigger& child : trigger.children) {
    const std::size_t added = Add(child);
    nodes_[at].children.push_back(added);
  }
  nodes_[at].end = nodes_.size();
  return at;
}

std::size_t TriggerMachine::ActiveChild(std::size_t at, Cells cells) const {
  for (const std::size_t child : nodes_[at].children) {
    if (!cells[child].is_finished) return child;
  }
  return nodes_[at].end;
}

void TriggerMachine::Reset(std::size_t at, Cells cells) const {
  std::ranges::fill(cells.subspan(at, nodes_[at].end - at), Cell());
}

void TriggerMachine::Finish(std::size_t at, Cells cells) const {
  std::ranges::fill(cells.subspan(at, nodes_[at].end - at), Cell{.is_finished = true});
}

void TriggerMachine::Count(std::size_t at, Cells cells, std::int64_t count,
                           const Moment& moment) const {
  const Node& node = nodes_[at];
  const Trigger& trigger = *node.trigger;
  Cell& cell = cells[at];
  if (cell.is_finished) return;
  if (trigger.has_late_firings() && !moment.is_past_window && cells[node.children[0]].is_finished) {
    Reset(at, cells);  // merging has taken the window's end past the watermark: it is early again
  }
  if (trigger.kind == Kind::kAfterCount) {
    cell.count += count;
  } else if (trigger.kind == Kind::kAfterProcessingTime && cell.deadline == kMaxInstant) {
    cell.deadline = moment.now + trigger.delay;
    if (trigger.period > Duration()) {
      cell.deadline =
          internal::AlignDown(cell.deadline - Duration(1), trigger.period, trigger.offset) +
          trigger.period;
    }
  } else if (trigger.kind == Kind::kAfterWatermark || trigger.kind == Kind::kAfterEach) {
    const std::size_t active = ActiveChild(at, cells);
    if (active != node.end) Count(active, cells, count, moment);
  } else {
    for (const std::size_t child : node.children) Count(child, cells, count, moment);
  }
}

bool TriggerMachine::IsReady(std::size_t at, Cells cells, const Moment& moment) const {
  const Node& node = nodes_[at];
  if (cells[at].is_finished) return false;
  const auto is_ready = [&](std::size_t child) { return IsReady(child, cells, moment); };
  switch (node.trigger->kind) {
    case Kind::kDefault:
      return moment.is_past_window;
    case Kind::kAfterWatermark:
      if (node.children.empty() || !cells[node.children[0]].is_finished) {
        return moment.is_past_window || (!node.children.empty() && is_ready(node.children[0]));
      }
      return is_ready(node.children[1]);
    case Kind::kAfterProcessingTime:
      return cells[at].deadline <= moment.now;
    case Kind::kAfterCount:
      return cells[at].count >= node.trigger->count;
    case Kind::kAfterAll:
      return std::ranges::all_of(node.children, is_ready);
    case Kind::kAfterEach:
      return is_ready(ActiveChild(at, cells));
    default:
      return std::ranges::any_of(node.children, is_ready);
  }
}

void TriggerMachine::FireAfterWatermark(std::size_t at, Cells cells, const Moment& moment) const {
  const Node& node = nodes_[at];
  if (moment.is_past_window && !node.trigger->has_late_firings()) return Finish(at, cells);
  const std::size_t active = ActiveChild(at, cells);
  if (moment.is_past_window && active == node.children[0]) return Finish(active, cells);
  Fire(active, cells, moment);
  if (cells[active].is_finished) Reset(active, cells);
}

void TriggerMachine::Fire(std::size_t at, Cells cells, const Moment& moment) const {
  const Node& node = nodes_[at];
  switch (node.trigger->kind) {
    case Kind::kDefault:
      return;
    case Kind::kAfterWatermark:
      return FireAfterWatermark(at, cells, moment);
    case Kind::kRepeatedly:
      Fire(node.children[0], cells, moment);
      if (cells[node.children[0]].is_finished) Reset(at, cells);
      return;
    case Kind::kAfterEach:
      Fire(ActiveChild(at, cells), cells, moment);
      if (ActiveChild(at, cells) == node.end) Finish(at, cells);
      return;
    case Kind::kOrFinally:
      if (IsReady(node.children[1], cells, moment)) return Finish(at, cells);
      Fire(node.children[0], cells, moment);
      if (cells[node.children[0]].is_finished) Finish(at, cells);
      return;
    default:
      return Finish(at, cells);
  }
}

void TriggerMachine::Join(std::size_t at, Cells into, std::span<const Cell> from) const {
  const Node& node = nodes_[at];
  if (into[at].is_finished || from[at].is_finished) return Finish(at, into);
  if (node.trigger->has_late_firings()) {
    // If just one of the two still owes its on-time pane, the merged window goes on as that one.
    const std::size_t early = node.children[0];
    if (into[early].is_finished != from[early].is_finished) {
      if (into[early].is_finished) std::ranges::copy(from.subspan(at, node.end - at), &into[at]);
      return;
    }
  }
  into[at].count += from[at].count;
  into[at].deadline = std::min(into[at].deadline, from[at].deadline);
  for (const std::size_t child : node.children) Join(child, into, from);
}

Instant TriggerMachine::NextDeadline(std::span<const Cell> cells, Instant now) {
  Instant next = kMaxInstant;
  for (const Cell& cell : cells) {
    if (cell.deadline > now) next = std::min(next, cell.deadline);
  }
  return next;
}

}  // namespace joist::local
