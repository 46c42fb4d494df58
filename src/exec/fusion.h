#pragma once

#include <vector>

#include "joist/model/internal/graph.h"

namespace joist::exec {

/// Steps that pass batches to each other by plain calls, on one thread.
struct FusedStage {
  /// The step that a runner feeds or stands in for.
  const internal::Step* root;
  /// Those that follow from it, in order. A Flatten, and what follows it, is in the stage of each
  /// of its inputs.
  std::vector<const internal::Step*> steps;
  /// The roots of the stages that read from this one.
  std::vector<const internal::Step*> exits;
};

/// Whether elements must reach a step through the runner.
bool StartsStage(const internal::Step& step);

/// Each stage comes after all that it reads from, through side inputs too.
std::vector<FusedStage> Fuse(const internal::Graph& graph);

}  // namespace joist::exec
