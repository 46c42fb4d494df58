#include "cli/command.h"
#include "cli/progress.h"
#include "io/bigquery/connection.h"
#include "runners/local/settings.h"
#include "yaml/pipeline_file.h"

namespace joist::cli {

void Run(const Call& call) {
  call.ExpectOperands(1, 1);
  yaml::BuildPipeline(call.operands[0], call.pipeline, [](Options& options) {
    local::Settings::From(options);
    bigquery::ConnectionOptions::From(options);
  });
  RunAndReport(call.pipeline);
}

}  // namespace joist::cli
