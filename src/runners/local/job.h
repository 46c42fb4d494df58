#pragma once

#include "joist/model/pipeline.h"
#include "model/metric_cells.h"
#include "runners/local/settings.h"

namespace joist::local {

/// Runs a pipeline on this machine's threads until its watermarks reach the end of time. When it
/// returns or throws, every DoFn has been torn down and destroyed.
/// Returns a snapshot if the run was suspended.
std::shared_ptr<const Snapshot> RunJob(const internal::Graph& graph, const Settings& settings,
                                       const RunControl& control,
                                       const std::function<bool()>& should_cancel,
                                       internal::MetricBook& metrics);

}  // namespace joist::local
