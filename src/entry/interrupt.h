#pragma once

#include "joist/model/pipeline.h"

namespace joist {

/// Not 1, which promises that nothing was committed.
inline constexpr int kInterruptedStatus = 130;

/// Makes SIGINT and SIGTERM cancel the pipeline's run, so that it cleans up. The process ends at a
/// second signal, or if a step has not returned within five seconds.
void CancelOnInterrupt(Pipeline& pipeline);

}  // namespace joist
