// Reads a JSON list of scenarios (scenarios.py makes them) and prints a list of the panes of each.
// Its arguments are the pipelines' flags. Times are in milliseconds.

#include <algorithm>
#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "semantics/scenario.h"

namespace joist::semantics {
namespace {

using Json = nlohmann::json;

Duration DurationOf(const Json& millis) { return Duration(millis.get<std::int64_t>()); }

WindowFnPtr WindowsOf(const Json& call) {
  const auto argument = [&](std::size_t at) {
    return at < call.size() ? DurationOf(call[at]) : Duration();
  };
  if (call[0] == "GlobalWindows") return GlobalWindows();
  if (call[0] == "FixedWindows") return FixedWindows(argument(1), argument(2));
  if (call[0] == "SlidingWindows") return SlidingWindows(argument(1), argument(2), argument(3));
  if (call[0] == "Sessions") return Sessions(argument(1));
  throw std::invalid_argument("unknown windows " + call.dump());
}

Trigger TriggerOf(const Json& call) {
  const std::string name = call[0];
  if (name == "Default") return {};
  if (name == "Never") return Never();
  if (name == "AfterCount") return AfterCount(call[1]);
  if (name == "AfterProcessingTime") return AfterProcessingTime(DurationOf(call[1]));
  if (name == "AfterWatermark") {
    Trigger trigger = AfterWatermark();
    if (!call[1].is_null()) trigger = trigger.WithEarlyFirings(TriggerOf(call[1]));
    return call[2].is_null() ? trigger : trigger.WithLateFirings(TriggerOf(call[2]));
  }
  std::vector<Trigger> children;
  for (std::size_t at = 1; at < call.size(); ++at) children.push_back(TriggerOf(call[at]));
  if (name == "Repeatedly") return Repeatedly(children.at(0));
  if (name == "OrFinally") return children.at(0).OrFinally(children.at(1));
  if (name == "AfterAny") return AfterFirst(children);
  if (name == "AfterAll") return AfterAll(children);
  if (name == "AfterEach") return AfterEach(children);
  throw std::invalid_argument("unknown trigger " + name);
}

Event EventOf(const Json& json) {
  if (json.contains("clock")) return {.clock_advance = DurationOf(json["clock"])};
  if (json.contains("watermark")) return {.watermark = AtMillis(json["watermark"])};
  Event event;
  for (const Json& element : json.at("elements")) {
    event.elements.push_back({element[0], element[1], AtMillis(element[2])});
  }
  return event;
}

/// The enumerator at the position of `name`.
template <class Enum>
Enum Named(const Json& name, std::initializer_list<const char*> names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::invalid_argument("unknown name " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

Scenario ScenarioOf(const Json& json) {
  Scenario scenario{
      .windowing = {.windows = WindowsOf(json.at("windows")),
                    .trigger = TriggerOf(json.at("trigger")),
                    .accumulation =
                        Named<Accumulation>(json.at("mode"), {"DISCARDING", "ACCUMULATING"}),
                    .allowed_lateness = DurationOf(json.at("lateness")),
                    .timestamps = Named<TimestampCombiner>(json.at("timestamps"),
                                                           {"EOW", "EARLIEST", "LATEST"}),
                    .allow_finishing_trigger = true},
      .transform = Named<Transform>(json.at("transform"), {"group", "combine", "timers"}),
      .timer_delay = DurationOf(json.at("timer_delay"))};
  for (const Json& event : json.at("script")) scenario.script.push_back(EventOf(event));
  scenario.script.push_back({.watermark = kMaxInstant});
  return scenario;
}

Json JsonOf(const Firing& firing) {
  const auto millis = [](Instant instant) { return instant.time_since_epoch().count(); };
  const auto& [timestamp, window, pane] = firing.stamp;
  constexpr std::array kTimings{"EARLY", "ON_TIME", "LATE", "UNKNOWN"};
  Json json;
  json["round"] = firing.round;
  json["key"] = firing.key;
  json["values"] = firing.values;
  json["start"] = millis(window.start);
  json["end"] = millis(window.end);
  json["timestamp"] = millis(timestamp);
  json["timing"] = kTimings.at(static_cast<std::size_t>(pane.timing));
  json["first"] = pane.is_first;
  json["last"] = pane.is_last;
  json["index"] = pane.index;
  json["on_time_index"] = pane.on_time_index;
  return json;
}

}  // namespace
}  // namespace joist::semantics

int main(int argc, char** argv) try {
  using namespace joist::semantics;
  Json results = Json::array();
  for (const Json& scenario : Json::parse(std::cin)) {
    Json& panes = results.emplace_back(Json::array());
    for (const Firing& firing : Run(ScenarioOf(scenario), {{argv + 1, argv + argc}}).firings) {
      panes.push_back(JsonOf(firing));
    }
  }
  std::cout << results << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
