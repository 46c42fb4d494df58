#pragma once

#include <functional>

#include "joist/model/pipeline.h"

namespace joist {

/// Gives `body` a pipeline with the program's flags, to build and run, and returns the exit status:
/// 0, 1 for a failed run or 2 for a wrong call. It prints errors and `--help`. Ctrl-C cancels.
int Main(int argc, char** argv, const std::function<RunResult(Pipeline&)>& body);

}  // namespace joist
