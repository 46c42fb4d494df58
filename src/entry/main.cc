#include "joist/entry/main.h"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>

#include "entry/interrupt.h"
#include "model/job_info.h"
#include "runners/dataflow/template_spec.h"
#include "runners/portable/process.h"
#include "runners/run.h"

namespace joist {
namespace {

/// An error while building may stem from a missing flag, which is the better thing to report.
void BuildAndRun(Options options, const std::function<RunResult(Pipeline&)>& body) {
  Pipeline pipeline(std::move(options));
  HeedSignals(pipeline);
  std::error_code unknown;
  pipeline.job().default_name = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (unknown) pipeline.job().default_name = program_invocation_name;
  try {
    body(pipeline);
  } catch (const Error&) {
    const Options::Given& given = pipeline.options().given();
    if (given.contains("help") && given.at("help") == "json") {
      return fmt::print("{}\n", dataflow::DescribeAsMetadata(pipeline.options().declared(),
                                                             pipeline.graph().is_streaming()));
    }
    if (pipeline.has_run()) throw;
    if (given.contains("help")) DeclareRunnerOptions(pipeline.options());
    pipeline.options().ValidateDeclared();
    throw;
  }
}

}  // namespace

int Main(int argc, char** argv, const std::function<RunResult(Pipeline&)>& body) {
  portable::AdoptWorkerArguments(argc, argv);
  const auto fail = [](const std::exception& error, int status) {
    if (portable::IsWorkerProcess()) {
      portable::RefuseAsWorker(
          fmt::format("a worker could not build the pipeline: {}", error.what()));
    }
    fmt::print(stderr, "error: {}\n", error.what());
    return status;
  };
  try {
    BuildAndRun(Options({argv + 1, argv + argc}), body);
    return 0;
  } catch (const HelpRequested& help) {
    fmt::print("Usage: {} [options]\n\n{}", argv[0], help.what());
    return 0;
  } catch (const Cancelled& error) {
    return fail(error, kInterruptedStatus);
  } catch (const UsageError& error) {
    return fail(error, 2);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
}

}  // namespace joist
