#include "semantics/properties/model.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "semantics/properties/trigger_model.h"

namespace joist::semantics {
namespace {

using Values = std::vector<std::int64_t>;
using KeyAndWindow = std::pair<std::string, Window>;

/// A keyed step: its clocks, and what becomes of elements before they reach any state.
class StepModel {
 public:
  StepModel(const Scenario& scenario, Outcome& outcome) : scenario_(scenario), outcome_(outcome) {}
  virtual ~StepModel() = default;

  /// Returns what a step downstream would see: each pane's size, and the output watermark.
  std::vector<Event> Play() {
    for (const Event& event : scenario_.script) {
      downstream_.emplace_back();
      previous_now_ = std::exchange(now_, now_ + event.clock_advance);
      previous_watermark_ = watermark_;
      for (const Element& element : event.elements) Admit(element);
      OnElementsDone();
      watermark_ = event.watermark.value_or(watermark_);
      OnTime();
      output_watermark_ = std::max(output_watermark_, std::min(watermark_, Hold()));
      downstream_.back().watermark = output_watermark_;
    }
    return downstream_;
  }

 protected:
  virtual void OnElement(const Element& element, const Window& window) = 0;
  virtual void OnElementsDone() {}
  virtual void OnTime() = 0;
  virtual Instant Hold() const = 0;

  bool IsPastEnd(const Window& window) const { return watermark_ > window.max_timestamp(); }
  bool IsExpired(const Window& window) const {
    return watermark_ > window.max_timestamp() + scenario_.windowing.allowed_lateness;
  }

  void Emit(const std::string& key, Values values, const Stamp& stamp) {
    std::ranges::sort(values);
    downstream_.back().elements.push_back({"downstream", std::ssize(values), stamp.timestamp});
    const std::int64_t round = scenario_.is_bounded ? 0 : std::ssize(downstream_) - 1;
    outcome_.firings.push_back({round, key, std::move(values), stamp});
  }

  const Scenario& scenario_;
  Outcome& outcome_;
  Instant previous_now_;
  Instant now_;
  Instant previous_watermark_ = kMinInstant;
  Instant watermark_ = kMinInstant;

 private:
  void Admit(const Element& element) {
    std::vector<Window> windows;
    scenario_.windowing.windows->Assign(element.timestamp, windows);
    for (const Window& window : windows) {
      if (IsExpired(window)) {
        ++outcome_.dropped_late;
      } else {
        OnElement(element, window);
      }
    }
  }

  Instant output_watermark_ = kMinInstant;
  std::vector<Event> downstream_;
};

class GroupingModel final : public StepModel {
 public:
  using StepModel::StepModel;

 private:
  struct Group {
    std::vector<Element> arrivals;  // of this round
    std::optional<TriggerModel> trigger;
    Values emitted;
    Values pending;
    std::vector<Instant> on_time;  // the timestamps of pending values that hold the watermark
    std::vector<Timing> panes;
  };

  void OnElement(const Element& element, const Window& window) override {
    groups_[{element.key, window}].arrivals.push_back(element);
  }

  void OnElementsDone() override {
    if (scenario_.windowing.windows->merges()) MergeOverlapping();
    KeepIf([&](const KeyAndWindow& at, Group& group) {
      if (group.arrivals.empty()) return true;
      if (closed_.contains(at)) {
        outcome_.dropped_closed += std::ssize(group.arrivals) + std::ssize(group.pending);
        return false;
      }
      if (!group.trigger) group.trigger.emplace(scenario_.windowing.trigger);
      const bool uses_end = scenario_.windowing.timestamps == TimestampCombiner::kEndOfWindow;
      for (const Element& element : std::exchange(group.arrivals, {})) {
        group.pending.push_back(element.value);
        group.trigger->OnElement(IsPastEnd(at.second), now_);
        if ((uses_end ? at.second.max_timestamp() : element.timestamp) >= watermark_) {
          group.on_time.push_back(element.timestamp);
        }
      }
      asked_.insert(at);
      return Ask(at, group);
    });
  }

  void OnTime() override {
    KeepIf([&](const KeyAndWindow& at, Group& group) {
      if (IsExpired(at.second)) {
        EmitPane(at, group, /*is_last=*/true);
        return false;
      }
      const bool has_just_ended = IsPastEnd(at.second) && previous_watermark_ < at.second.end;
      const bool deadline_came =
          !asked_.contains(at) && group.trigger.value().HasDeadlineBetween(previous_now_, now_);
      return has_just_ended || deadline_came ? Ask(at, group) : true;
    });
    asked_.clear();
  }

  Instant Hold() const override {
    Instant hold = kMaxInstant;
    for (const auto& [at, group] : groups_) {
      if (!group.on_time.empty()) hold = std::min(hold, TimestampOf(at.second, group));
    }
    return hold;
  }

  void KeepIf(const std::function<bool(const KeyAndWindow&, Group&)>& stays) {
    for (auto at = groups_.begin(); at != groups_.end();) {
      at = stays(at->first, at->second) ? std::next(at) : groups_.erase(at);
    }
  }

  void MergeOverlapping() {
    for (auto& [at, group] : std::exchange(groups_, {})) {
      if (groups_.empty() || groups_.rbegin()->first.first != at.first ||
          groups_.rbegin()->first.second.end <= at.second.start) {
        groups_.emplace(at, std::move(group));
        continue;
      }
      auto last = groups_.extract(std::prev(groups_.end()));
      Window& merged = last.key().second;
      const Window earlier = merged;
      merged.end = std::max(merged.end, at.second.end);
      // Only a window that merging leaves as it was goes on counting its panes.
      if (merged != earlier) last.mapped().panes.clear();
      if (merged == at.second) last.mapped().panes = group.panes;
      Absorb(last.mapped(), group);
      groups_.insert(std::move(last));
    }
  }

  static void Absorb(Group& into, const Group& from) {
    const auto append = [](auto& to, const auto& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    append(into.arrivals, from.arrivals);
    append(into.emitted, from.emitted);
    append(into.pending, from.pending);
    append(into.on_time, from.on_time);
    if (!into.trigger) {
      into.trigger = from.trigger;
    } else if (from.trigger) {
      into.trigger->Merge(*from.trigger);
    }
  }

  /// Returns whether the window stays open.
  bool Ask(const KeyAndWindow& at, Group& group) {
    TriggerModel& trigger = group.trigger.value();
    if (scenario_.is_bounded || !trigger.IsReady(IsPastEnd(at.second), now_)) return true;
    const bool is_last = trigger.Fire(IsPastEnd(at.second), now_);
    EmitPane(at, group, is_last);
    if (is_last) closed_.insert(at);
    return !is_last;
  }

  Instant TimestampOf(const Window& window, const Group& group) const {
    const TimestampCombiner combiner = scenario_.windowing.timestamps;
    if (group.on_time.empty() || combiner == TimestampCombiner::kEndOfWindow) {
      return window.max_timestamp();
    }
    return combiner == TimestampCombiner::kEarliest ? std::ranges::min(group.on_time)
                                                    : std::ranges::max(group.on_time);
  }

  void EmitPane(const KeyAndWindow& at, Group& group, bool is_last) {
    const Windowing& windowing = scenario_.windowing;
    const Window& window = at.second;
    const std::int64_t index = std::ssize(group.panes);
    const std::int64_t not_early = index - std::ranges::count(group.panes, Timing::kEarly);
    const bool is_late_downstream = previous_watermark_ >= window.end && group.on_time.empty();
    Pane pane{Timing::kOnTime, index == 0, is_last, index, not_early};
    if (not_early > 0 || is_late_downstream) pane.timing = Timing::kLate;
    if (!IsPastEnd(window)) pane = {Timing::kEarly, index == 0, is_last, index, -1};

    if (!group.pending.empty() || (is_last && windowing.closing_pane == EmptyPane::kEmit) ||
        (pane.timing == Timing::kOnTime && windowing.on_time_pane == EmptyPane::kEmit)) {
      group.emitted.insert(group.emitted.end(), group.pending.begin(), group.pending.end());
      Emit(at.first, group.emitted, {TimestampOf(window, group), window, pane});
      group.panes.push_back(pane.timing);
    }
    if (windowing.accumulation == Accumulation::kDiscarding) group.emitted.clear();
    group.pending.clear();
    group.on_time.clear();
  }

  std::map<KeyAndWindow, Group> groups_;
  std::set<KeyAndWindow> closed_;
  std::set<KeyAndWindow> asked_;  // for this round's elements
};

class TimersModel final : public StepModel {
 public:
  using StepModel::StepModel;

 private:
  struct Setting {
    Instant time;
    Instant output;
  };

  struct State {
    Values bag;
    std::map<std::string, Setting> event;
    std::optional<Setting> clock;
  };

  void OnElement(const Element& element, const Window& window) override {
    State& state = states_[{element.key, window}];
    state.bag.push_back(element.value);
    const Duration delay = scenario_.timer_delay;
    const Instant time = std::min(element.timestamp + delay, window.max_timestamp());
    const std::int64_t action = element.value % 10;
    if (action == kSetUntagged) state.event[""] = {time, time};
    if (action == kSetA) state.event["a"] = {time, time};
    if (action == kSetB) state.event["b"] = {time, time};
    if (action == kSetBHoldingTheElement) state.event["b"] = {time, element.timestamp};
    if (action == kClearUntagged) state.event.erase("");
    if (action == kClearA) state.event.erase("a");
    if (action == kSetClock) state.clock = {now_ + delay, element.timestamp};
    if (action == kClearClock) state.clock.reset();
  }

  void OnTime() override {
    for (auto& [at, state] : states_) {
      const auto& [key, window] = at;
      while (FireEventTimer(key, window, state)) {
      }
      if (state.clock && (state.clock->time <= now_ || IsExpired(window))) {
        Emit(key + " clock", state.bag, {state.clock->output, window});
        state.clock.reset();
      }
      if (IsExpired(window) && !IsForgotten(window, state)) {
        Emit(key + " expiry", state.bag, {window.max_timestamp(), window});
      }
    }
    std::erase_if(states_, [&](const auto& entry) { return IsExpired(entry.first.second); });
  }

  bool FireEventTimer(const std::string& key, const Window& window, State& state) {
    const auto first =
        std::ranges::min_element(state.event, {}, [](const auto& set) { return set.second.time; });
    if (first == state.event.end() || first->second.time >= watermark_) return false;
    const auto [tag, setting] = *first;
    state.event.erase(first);
    Emit(key + " event " + tag, state.bag, {setting.output, window});
    const Instant next = setting.time + scenario_.timer_delay;
    if (tag == "a" && !state.bag.empty() && next < window.end) state.event["a"] = {next, next};
    state.bag.clear();
    return true;
  }

  static bool IsForgotten(const Window& window, const State& state) {
    return window.is_global() && state.bag.empty() && state.event.empty() && !state.clock;
  }

  Instant Hold() const override {
    Instant hold = kMaxInstant;
    for (const auto& [at, state] : states_) {
      hold = std::min(hold, at.second.max_timestamp());  // for the call at its expiry
      for (const auto& [tag, setting] : state.event) hold = std::min(hold, setting.output);
      if (state.clock) hold = std::min(hold, state.clock->output);
    }
    return hold;
  }

  std::map<KeyAndWindow, State> states_;
};

}  // namespace

Outcome Predict(const Scenario& scenario) {
  Outcome outcome;
  Scenario next{.windowing = {FixedWindows(Duration(1))}, .is_bounded = scenario.is_bounded};
  next.script = scenario.transform == Transform::kTimers ? TimersModel(scenario, outcome).Play()
                                                         : GroupingModel(scenario, outcome).Play();
  if (scenario.downstream == Downstream::kMillisecondWindows) GroupingModel(next, outcome).Play();
  return outcome;
}

}  // namespace joist::semantics
