#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <cstdlib>

#include "joist/testing/passert.h"

namespace joist::internal {

Options TestOptions(const std::vector<std::string>& arguments) {
  const char* const variable = std::getenv("JOIST_TEST_OPTIONS");
  std::vector<std::string> all =
      absl::StrSplit(variable != nullptr ? variable : "", ' ', absl::SkipEmpty());
  all.insert(all.end(), arguments.begin(), arguments.end());
  Options options(all);
  options.SetDefault("checking", "true");
  return options;
}

void RequireAssertionsRan(const Graph& graph, const Metrics& metrics) {
  for (const Step& step : graph.steps) {
    const auto is_named = [&](std::string_view name) { return absl::StrContains(step.name, name); };
    if (is_named(kObserveStep) && step.outputs.front()->consumers.empty()) {
      throw Error(step.name + " checks nothing: end it with ContainsInAnyOrder or another check");
    }
    if (is_named(kCheckStep) && metrics.Total(kPassedCounter, step.name) == 0) {
      throw Error("the assertion " + step.name + " never ran");
    }
  }
}

}  // namespace joist::internal
