#pragma once

#include "joist/model/pipeline.h"

namespace joist::cli {

enum class ProgressBar { kOnTerminal, kNever };

/// Runs the pipeline, with a progress bar while it lasts and a line of totals once it has
/// succeeded, both on standard error.
void RunAndReport(Pipeline& pipeline, ProgressBar bar = ProgressBar::kOnTerminal);

}  // namespace joist::cli
