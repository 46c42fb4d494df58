#pragma once

#include "semantics/scenario.h"

namespace joist::semantics {

/// What Beam's rules give for a scenario, worked out slowly and with none of the engine's code but
/// WindowFn::Assign. It keeps no queue or index: each round looks at every window of every key.
/// It has no answer for Downstream::kSameWindows.
Outcome Predict(const Scenario& scenario);

}  // namespace joist::semantics
