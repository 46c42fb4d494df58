#pragma once

#include <vector>

#include "joist/model/pcollection.h"

namespace joist::bigquery {

/// The steps that run user code and depend on `source` in any way.
std::vector<internal::Step*> ParDosDownstreamOf(const internal::AnyCollection& source,
                                                internal::Graph& graph);

/// A further output of `step`, which stays empty and is complete once the step has finished.
template <class T>
PCollection<T> EndOf(Pipeline& pipeline, internal::Step& step) {
  const PCollection<T> end = internal::AddOutput<T>(pipeline, step);
  if (!end.is_bounded()) pipeline.Refuse("cannot wait for " + step.name + ", which never ends");
  end.node().windowing = {};
  end.node().grouped = false;
  return end;
}

}  // namespace joist::bigquery
