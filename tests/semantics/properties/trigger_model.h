#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "joist/model/trigger.h"

namespace joist::semantics {

/// A trigger and its progress in one window, as a tree of objects.
class TriggerModel {
  using Kind = Trigger::Kind;

 public:
  explicit TriggerModel(const Trigger& trigger) : trigger_(&trigger) {
    for (const Trigger& child : trigger.children) children_.emplace_back(child);
  }

  void OnElement(bool is_past_end, Instant now) {
    if (!is_past_end && trigger_->kind == Kind::kAfterWatermark && position_ == kLate) Restart();
    ++count_;
    if (trigger_->kind == Kind::kAfterProcessingTime && !deadline_) {
      deadline_ = now + trigger_->delay;
      while (!IsAligned(*deadline_)) *deadline_ += Duration(1);
    }
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (Runs(i)) children_[i].OnElement(is_past_end, now);
    }
  }

  bool IsReady(bool is_past_end, Instant now) const {
    std::size_t ready = 0;
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (Runs(i) && children_[i].IsReady(is_past_end, now)) ++ready;
    }
    switch (trigger_->kind) {
      case Kind::kDefault:
        return is_past_end;
      case Kind::kAfterWatermark:
        return ready > 0 || (is_past_end && position_ != kLate);
      case Kind::kAfterCount:
        return count_ >= trigger_->count;
      case Kind::kAfterProcessingTime:
        return deadline_ && *deadline_ <= now;
      case Kind::kAfterAll:
        return ready == children_.size();
      default:
        return ready > 0;
    }
  }

  /// Returns whether that was its last firing.
  bool Fire(bool is_past_end, Instant now) {
    switch (trigger_->kind) {
      case Kind::kDefault:
        return false;
      case Kind::kAfterWatermark:
        if (is_past_end && position_ != kLate) {
          position_ = kLate;
          return children_.size() <= kLate;
        }
        [[fallthrough]];
      case Kind::kRepeatedly:
        if (children_[position_].Fire(is_past_end, now)) children_[position_].Restart();
        return false;
      case Kind::kAfterEach:
        if (children_[position_].Fire(is_past_end, now)) ++position_;
        return position_ == children_.size();
      case Kind::kOrFinally:
        return children_[1].IsReady(is_past_end, now) || children_[0].Fire(is_past_end, now);
      default:
        return true;
    }
  }

  void Merge(const TriggerModel& other) {
    if (trigger_->kind == Kind::kAfterWatermark && position_ != other.position_) {
      if (position_ == kLate) *this = other;  // which still owes its on-time pane
      return;
    }
    position_ = std::max(position_, other.position_);
    count_ += other.count_;
    if (other.deadline_) deadline_ = std::min(*other.deadline_, deadline_.value_or(kMaxInstant));
    for (std::size_t i = 0; i < children_.size(); ++i) children_[i].Merge(other.children_[i]);
  }

  bool HasDeadlineBetween(Instant after, Instant until) const {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (Runs(i) && children_[i].HasDeadlineBetween(after, until)) return true;
    }
    return deadline_ && after < *deadline_ && *deadline_ <= until;
  }

 private:
  static constexpr std::size_t kLate = 1;

  void Restart() { *this = TriggerModel(*trigger_); }

  bool Runs(std::size_t child) const {
    const bool takes_turns =
        trigger_->kind == Kind::kAfterWatermark || trigger_->kind == Kind::kAfterEach;
    return !takes_turns || child == position_;
  }

  bool IsAligned(Instant time) const {
    return trigger_->period == Duration() ||
           (time.time_since_epoch() - trigger_->offset) % trigger_->period == Duration();
  }

  const Trigger* trigger_;
  std::vector<TriggerModel> children_;
  std::size_t position_ = 0;  // the child whose turn it is
  std::int64_t count_ = 0;
  std::optional<Instant> deadline_;
};

}  // namespace joist::semantics
