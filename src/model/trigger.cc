#include "joist/model/trigger.h"

#include "joist/values/error.h"

namespace joist {
namespace {

using Kind = Trigger::Kind;

void Require(bool condition, const char* message) {
  if (!condition) throw UsageError(message);
}

Trigger Composite(Kind kind, std::vector<Trigger> children) {
  Require(!children.empty(), "a composite trigger needs at least one trigger");
  return {.kind = kind, .children = std::move(children)};
}

}  // namespace

Trigger Trigger::WithEarlyFirings(Trigger trigger) const {
  Require(kind == Kind::kAfterWatermark, "only AfterWatermark takes early firings");
  Trigger result = *this;
  if (children.empty()) result.children.emplace_back();
  result.children[0] = std::move(trigger);
  return result;
}

Trigger Trigger::WithLateFirings(Trigger trigger) const {
  Require(kind == Kind::kAfterWatermark, "only AfterWatermark takes late firings");
  Trigger result = *this;
  result.children.resize(2, Never());
  result.children[1] = std::move(trigger);
  return result;
}

Trigger Trigger::AlignedTo(Duration period, Duration offset) const {
  Require(kind == Kind::kAfterProcessingTime, "only AfterProcessingTime can be aligned");
  Require(period > Duration(), "a trigger's period must be positive");
  return {.kind = kind, .delay = delay, .period = period, .offset = offset};
}

Trigger Trigger::OrFinally(Trigger until) const {
  return Composite(Kind::kOrFinally, {*this, std::move(until)});
}

Trigger AfterWatermark() { return {.kind = Kind::kAfterWatermark}; }

Trigger AfterProcessingTime(Duration delay) {
  Require(delay >= Duration(), "a trigger's delay cannot be negative");
  return {.kind = Kind::kAfterProcessingTime, .delay = delay};
}

Trigger AfterCount(std::int64_t count) {
  Require(count > 0, "AfterCount needs a count of at least 1");
  return {.kind = Kind::kAfterCount, .count = count};
}

Trigger Repeatedly(Trigger trigger) { return Composite(Kind::kRepeatedly, {std::move(trigger)}); }
Trigger AfterFirst(std::vector<Trigger> triggers) {
  return Composite(Kind::kAfterFirst, std::move(triggers));
}
Trigger AfterAll(std::vector<Trigger> triggers) {
  return Composite(Kind::kAfterAll, std::move(triggers));
}
Trigger AfterEach(std::vector<Trigger> triggers) {
  return Composite(Kind::kAfterEach, std::move(triggers));
}
Trigger Never() { return {.kind = Kind::kNever}; }

std::string ToString(const Trigger& trigger) {
  const std::vector<Trigger>& children = trigger.children;
  const auto call = [](const std::string& name, const std::string& arguments) {
    return name + "(" + arguments + ")";
  };
  std::string list;
  for (const Trigger& child : children) list += (list.empty() ? "" : ", ") + ToString(child);
  switch (trigger.kind) {
    case Kind::kDefault:
      return "Trigger()";
    case Kind::kAfterWatermark:
      return "AfterWatermark()" +
             (children.empty() ? "" : call(".WithEarlyFirings", ToString(children[0]))) +
             (children.size() < 2 ? "" : call(".WithLateFirings", ToString(children[1])));
    case Kind::kAfterProcessingTime:
      return call("AfterProcessingTime", ToString(trigger.delay)) +
             (trigger.period == Duration()
                  ? ""
                  : call(".AlignedTo", ToString(trigger.period) + ", " + ToString(trigger.offset)));
    case Kind::kAfterCount:
      return call("AfterCount", std::to_string(trigger.count));
    case Kind::kRepeatedly:
      return call("Repeatedly", list);
    case Kind::kAfterFirst:
      return call("AfterFirst", "{" + list + "}");
    case Kind::kAfterAll:
      return call("AfterAll", "{" + list + "}");
    case Kind::kAfterEach:
      return call("AfterEach", "{" + list + "}");
    case Kind::kOrFinally:
      return ToString(children[0]) + call(".OrFinally", ToString(children[1]));
    case Kind::kNever:
      break;
  }
  return "Never()";
}

}  // namespace joist
