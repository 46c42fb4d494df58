#pragma once

#include <memory>

#include "joist/model/pipeline.h"
#include "runners/local/scheduler.h"

// Between rounds no element is on its way, so what the drivers keep is the whole state of a run.
namespace joist::local {

std::shared_ptr<const Snapshot> TakeSnapshot(Stages& stages, Storage& storage, const Clock& clock);

/// Before the first round. Throws Error if the snapshot is of other steps.
void Restore(const Snapshot& snapshot, Stages& stages, Scheduler& scheduler, Clock& clock);

}  // namespace joist::local
