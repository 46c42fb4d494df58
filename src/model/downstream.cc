#include "model/downstream.h"

#include <algorithm>
#include <map>
#include <set>

namespace joist::internal {
namespace {

std::set<const Step*> StepsDownstreamOf(const Collection& source, const Graph& graph) {
  std::set<const Step*> reached;
  const auto is_reached = [&](const Step* step) { return reached.contains(step); };
  const auto carries = [&](const Collection* input) {
    return input == &source || is_reached(input->producer);
  };
  for (const Step& step : graph.steps) {  // each comes after those that it reads from
    if (std::ranges::any_of(step.inputs, carries) ||
        std::ranges::any_of(step.side_inputs, is_reached)) {
      reached.insert(&step);
    }
  }
  return reached;
}

bool RunsUserCode(const Step& step) {
  return step.kind == Step::Kind::kParDo || step.kind == Step::Kind::kSplittableParDo ||
         step.kind == Step::Kind::kStatefulParDo;
}

/// Puts `late` after all other steps, which must not read from them.
void MoveToEnd(const std::set<const Step*>& late, Graph& graph) {
  std::vector<Step*> order;
  order.reserve(graph.steps.size());
  for (Step& step : graph.steps) order.push_back(&step);
  std::ranges::stable_partition(order, [&](const Step* step) { return !late.contains(step); });
  std::map<const Step*, Step*> places;
  std::vector<Step> steps;
  for (Step* step : order) {
    places[step] = &graph.steps[steps.size()];
    steps.push_back(std::move(*step));
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].index = i;
    for (const Step*& side : steps[i].side_inputs) side = places.at(side);
    graph.steps[i] = std::move(steps[i]);
  }
  for (Collection& collection : graph.collections) {
    collection.producer = places.at(collection.producer);
    for (const Step*& consumer : collection.consumers) consumer = places.at(consumer);
  }
}

}  // namespace

void AwaitReadersOf(const AnyCollection& source, const AnyCollection& gate) {
  gate.pipeline().OnBuilt([source, gate](Graph& graph) {
    Pipeline& pipeline = gate.pipeline();
    Step& flatten = graph.steps[gate.node().producer->index];
    const std::set<const Step*> readers = StepsDownstreamOf(source.node(), graph);
    std::set<const Step*> late = StepsDownstreamOf(gate.node(), graph);
    for (Step& step : graph.steps) {
      if (!readers.contains(&step) || late.contains(&step) || !RunsUserCode(step)) continue;
      Collection& end = pipeline.AddOutput(step, gate.node().prototype->NewEmpty());
      if (!end.bounded) pipeline.Refuse("cannot wait for " + step.name + ", which never ends");
      end.windowing = {};
      end.grouped = false;
      end.consumers.push_back(&flatten);
      flatten.inputs.push_back(&end);
    }
    late.insert(&flatten);
    if (flatten.inputs.size() > 1) MoveToEnd(late, graph);
  });
}

}  // namespace joist::internal
