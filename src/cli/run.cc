#include "cli/command.h"
#include "cli/progress.h"
#include "yaml/pipeline_file.h"

namespace joist::cli {

void Run(const Call& call) {
  call.ExpectOperands(1, 1);
#if JOIST_HAS_YAML
  yaml::BuildPipeline(call.operands[0], call.pipeline);
#else
  throw UsageError("this build has no YAML layer");
#endif
  RunAndReport(call.pipeline);
}

}  // namespace joist::cli
