#include "exec/fusion.h"

#include <algorithm>

namespace joist::exec {

using internal::Step;

namespace {

void Follow(const Step& step, FusedStage& stage) {
  for (const internal::Collection* output : step.outputs) {
    for (const Step* consumer : output->consumers) {
      std::vector<const Step*>& list = StartsStage(*consumer) ? stage.exits : stage.steps;
      if (std::ranges::find(list, consumer) != list.end()) continue;
      list.push_back(consumer);
      if (!StartsStage(*consumer)) Follow(*consumer, stage);
    }
  }
}

}  // namespace

bool StartsStage(const Step& step) {
  const bool is_elementwise = step.kind == Step::Kind::kParDo ||
                              step.kind == Step::Kind::kFlatten ||
                              step.kind == Step::Kind::kWindowInto;
  return !is_elementwise || !step.side_inputs.empty() || step.stable_input;
}

std::vector<FusedStage> Fuse(const internal::Graph& graph) {
  std::vector<FusedStage> stages;
  for (const Step& step : graph.steps) {
    if (!StartsStage(step)) continue;
    FusedStage& stage = stages.emplace_back(&step);
    Follow(step, stage);
    std::ranges::sort(stage.steps, {}, &Step::index);
  }
  return stages;
}

}  // namespace joist::exec
