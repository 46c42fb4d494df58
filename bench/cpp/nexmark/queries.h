#pragma once

#include "cpp/digest.h"
#include "cpp/nexmark/events.h"

namespace joist::bench::nexmark {

/// Query 0 to 8 or 11, as Beam's suite defines it. Throws UsageError for any other.
PCollection<Result> Query(int number, PCollection<Event> events, const Schedule& schedule);

}  // namespace joist::bench::nexmark
