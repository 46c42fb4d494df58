#include "joist/model/timer.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "joist/model/internal/operator.h"

namespace joist {
namespace {

thread_local const internal::TimerContext* current_context = nullptr;

const internal::TimerContext& Context() {
  if (current_context == nullptr) throw Error("a timer can be set only in Process and OnTimer");
  return *current_context;
}

}  // namespace

struct Timer::Tagged {
  std::map<std::string, Setting> by_tag;
  std::set<std::pair<Instant, std::string>> by_time;
  std::multiset<Instant> holds;
};

Timer::Timer(bool in_event_time) : in_event_time_(in_event_time) {}
Timer::~Timer() = default;

void Timer::Set(Instant time, const TimerOptions& options) {
  const internal::TimerContext& context = Context();
  const Instant expiry = internal::ExpiryOf(context.stamp->window, context.allowed_lateness);
  const Instant output =
      options.output_timestamp.value_or(in_event_time_ ? time : context.stamp->timestamp);
  if (in_event_time_ && time > expiry) {
    throw Error(fmt::format("a timer was set for {}, after its window expires at {}",
                            ToString(time), ToString(expiry)));
  }
  if (options.output_timestamp && output > (in_event_time_ ? time : expiry)) {
    throw Error(fmt::format("a timer's output timestamp {} is after {}", ToString(output),
                            in_event_time_ ? "the time that it fires" : "its window expires"));
  }
  Put(options.tag, {std::min(time, kMaxInstant - Duration(1)), output});
}

void ProcessingTimer::SetAfter(Duration delay, const TimerOptions& options) {
  Set(Context().bundle->Now() + delay, options);
}

void Timer::Put(const std::string& tag, Setting setting) {
  if (tag.empty()) {
    untagged_ = setting;
    return;
  }
  Clear(tag);
  if (!tagged_) tagged_ = std::make_unique<Tagged>();
  tagged_->by_tag.emplace(tag, setting);
  tagged_->by_time.emplace(setting.time, tag);
  tagged_->holds.insert(setting.output_timestamp);
}

void Timer::Clear(const std::string& tag) {
  if (tag.empty()) return untagged_.reset();
  if (!tagged_) return;
  if (const auto node = tagged_->by_tag.extract(tag)) {
    tagged_->by_time.erase({node.mapped().time, tag});
    tagged_->holds.erase(tagged_->holds.find(node.mapped().output_timestamp));
    if (tagged_->by_tag.empty()) tagged_.reset();
  }
}

namespace internal {

void TimerContext::Install(const TimerContext* context) { current_context = context; }

Instant TimerAccess::Earliest(const Timer& timer) {
  return std::min(timer.untagged_ ? timer.untagged_->time : kMaxInstant,
                  timer.tagged_ ? timer.tagged_->by_time.begin()->first : kMaxInstant);
}

Instant TimerAccess::Hold(const Timer& timer) {
  return std::min(timer.untagged_ ? timer.untagged_->output_timestamp : kMaxInstant,
                  timer.tagged_ ? *timer.tagged_->holds.begin() : kMaxInstant);
}

FiredTimer TimerAccess::TakeEarliest(Timer& timer) {
  const bool is_untagged = timer.untagged_ && timer.untagged_->time == Earliest(timer);
  std::string tag = is_untagged ? "" : timer.tagged_->by_time.begin()->second;
  const Timer::Setting setting = is_untagged ? *timer.untagged_ : timer.tagged_->by_tag.at(tag);
  timer.Clear(tag);
  return {&timer, std::move(tag), setting.time, setting.output_timestamp};
}

void TimerAccess::Encode(const Timer& timer, Encoder& out) {
  joist::Encode(timer.untagged_, out);
  joist::Encode(timer.tagged_ ? timer.tagged_->by_tag : Timer::Tagged().by_tag, out);
}

void TimerAccess::Decode(Timer& timer, Decoder& in) {
  timer.untagged_ = joist::Decode<decltype(timer.untagged_)>(in);
  for (const auto& [tag, setting] : joist::Decode<decltype(Timer::Tagged::by_tag)>(in)) {
    timer.Put(tag, setting);
  }
}

std::size_t TimerAccess::HeapBytes(const Timer& timer) {
  return timer.tagged_ ? joist::HeapBytes(timer.tagged_->by_tag) * 3 : 0;
}

}  // namespace internal
}  // namespace joist
