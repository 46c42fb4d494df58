#include "io/bigquery/write/downstream.h"

#include <algorithm>
#include <set>

namespace joist::bigquery {

std::vector<internal::Step*> ParDosDownstreamOf(const internal::AnyCollection& source,
                                                internal::Graph& graph) {
  using internal::Step;
  std::set<const Step*> reached;
  const auto is_reached = [&](const Step* step) { return reached.contains(step); };
  const auto carries = [&](const internal::Collection* input) {
    return input == &source.node() || is_reached(input->producer);
  };
  std::vector<Step*> par_dos;
  for (Step& step : graph.steps) {  // each comes after those that it reads from
    if (std::ranges::any_of(step.inputs, carries) ||
        std::ranges::any_of(step.side_inputs, is_reached)) {
      reached.insert(&step);
      if (step.kind == Step::Kind::kParDo || step.kind == Step::Kind::kSplittableParDo ||
          step.kind == Step::Kind::kStatefulParDo) {
        par_dos.push_back(&step);
      }
    }
  }
  return par_dos;
}

}  // namespace joist::bigquery
