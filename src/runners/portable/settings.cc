#include "runners/portable/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "runners/portable/bundle/bundle.h"
#include "runners/portable/submit/job_client.h"

namespace joist::portable {
namespace {

constexpr int kMostShards = 1 << 20;

/// For HOST:PORT, with or without a scheme. Spark's `local[2]` is on this machine too.
bool IsThisMachine(std::string_view address) {
  if (const std::size_t scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
  }
  const std::string_view host = address.substr(0, address.rfind(':'));
  return host.empty() || host == "localhost" || host == "[::1]" || host.starts_with("127.0.0.") ||
         host == "local" || host.starts_with("local[");
}

Engine::Runner ParseRunner(const std::string& name) {
  if (name == "prism") return Engine::Runner::kPrism;
  if (name == "flink") return Engine::Runner::kFlink;
  if (name == "spark") return Engine::Runner::kSpark;
  if (name == "dataflow") return Engine::Runner::kDataflow;
  throw UsageError("--runner is local, prism, flink, spark or dataflow, not " + name);
}

void ReadEnvironment(Options& options, Settings& settings) {
  static const std::map<std::string, EnvironmentType> types{
      {"LOOPBACK", EnvironmentType::kLoopback},
      {"PROCESS", EnvironmentType::kProcess},
      {"EXTERNAL", EnvironmentType::kExternal},
      {"DOCKER", EnvironmentType::kDocker}};
  const bool is_here =
      IsThisMachine(settings.server.master) && IsThisMachine(settings.job_endpoint);
  const std::string type = absl::AsciiStrToUpper(options.Get(
      "environment_type", is_here && settings.server.master.empty() ? "LOOPBACK" : "PROCESS",
      "how workers start: LOOPBACK, PROCESS, EXTERNAL or DOCKER"));
  if (!types.contains(type)) {
    throw UsageError("--environment_type is LOOPBACK, PROCESS, EXTERNAL or DOCKER, not " + type);
  }
  settings.environment = types.at(type);
  settings.environment_config = options.Get(
      "environment_config", "", "the command, the pool's HOST:PORT or the image that starts them");

  const bool is_given = !settings.environment_config.empty();
  if (settings.environment == EnvironmentType::kLoopback) {
    if (is_given) throw UsageError("LOOPBACK takes no --environment_config");
    if (!is_here) throw UsageError("LOOPBACK needs a runner on this machine. Use PROCESS");
  } else if (settings.environment != EnvironmentType::kProcess && !is_given) {
    throw UsageError("--environment_type " + type + " needs --environment_config");
  }
}

void ReadFlinkOptions(Options& options, Settings& settings) {
  settings.streaming =
      options.Get<bool>("streaming", false, "use Flink's streaming mode for bounded input too");
  settings.parallelism = options.Find<int>("parallelism", "how many of Flink's slots to use");
  if (settings.parallelism.value_or(1) < 1) throw UsageError("--parallelism must be at least 1");
  settings.checkpointing_interval =
      options.Find<Duration>("checkpointing_interval", "the time between Flink's checkpoints");
}

void ReadServerOptions(Options& options, const std::string& runner, Settings& settings) {
  if (settings.job_endpoint.empty()) settings.server = JobServerOptions::From(options, runner);
  if (!IsThisMachine(settings.server.master) && settings.server.artifacts_dir.empty()) {
    throw UsageError("a cluster needs --artifacts_dir, a folder that it and this machine share");
  }
  settings.job_name = options.Get("job_name", "", "the job's name");
  ReadEnvironment(options, settings);
  if (settings.runner == Engine::Runner::kFlink) ReadFlinkOptions(options, settings);
  settings.runner_options =
      options.Get("runner_options", "{}", "more of the runner's own options, as a JSON object");
}

/// Those that workers need too. dataflow::Settings has the rest.
void ReadDataflowOptions(Options& options, Settings& settings) {
  if (!settings.job_endpoint.empty()) throw UsageError("--runner dataflow takes no --job_endpoint");
  if (const char* const image = std::getenv("JOIST_SDK_CONTAINER_IMAGE")) {
    options.SetDefault("sdk_container_image", image);
  }
  settings.environment = EnvironmentType::kDocker;
  settings.environment_config =
      options.Require("sdk_container_image", "the workers' image, whose entry point is joist-boot");
  settings.streaming = options.Get<bool>("streaming", false, "run bounded input as a stream too");
}

}  // namespace

std::optional<Settings> Settings::From(Options& options) {
  const std::string endpoint =
      options.Get("job_endpoint", "", "HOST:PORT of a Beam job server that is running");
  std::string runner =
      absl::AsciiStrToLower(options.Get("runner", endpoint.empty() ? "local" : "",
                                        "where it runs: local, prism, flink, spark or dataflow"));
  // Beam spells them FlinkRunner and so on.
  runner = std::string(absl::StripSuffix(runner, "runner"));
  if (runner == "local" || runner == "direct") {
    if (!endpoint.empty()) throw UsageError("--runner local takes no --job_endpoint");
    return std::nullopt;
  }
  if (runner.empty()) {
    runner = Options::Remember("the runner at " + endpoint, [&] { return RunnerAt(endpoint); });
  }

  Settings settings{Machine::From(options), ParseRunner(runner), endpoint};
  settings.shared_paths = absl::StrSplit(
      options.Get("shared_paths", "", "folders that workers see as this machine does, with commas"),
      ',', absl::SkipEmpty());
  settings.shuffle_shards = options.Get<int>(
      "shuffle_shards", 1024, "the groups of keys in a shuffle; the runner holds each in memory");
  if (settings.shuffle_shards < 1 || settings.shuffle_shards > kMostShards) {
    throw UsageError("--shuffle_shards must be from 1 to 1048576");
  }
  settings.runner == Engine::Runner::kDataflow ? ReadDataflowOptions(options, settings)
                                               : ReadServerOptions(options, runner, settings);
  return settings;
}

Engine Settings::EngineFor(const internal::Graph& graph) const {
  const bool streams = streaming || checkpointing_interval || graph.is_streaming();
  return {runner, streams && runner != Engine::Runner::kSpark,
          std::ranges::any_of(graph.steps, &internal::Step::is_endless)};
}

bool Settings::workers_are_remote() const {
  return environment == EnvironmentType::kDocker || IsBootProgram(environment_config) ||
         !IsThisMachine(server.master) || !IsThisMachine(job_endpoint) ||
         (environment == EnvironmentType::kExternal && !IsThisMachine(environment_config));
}

}  // namespace joist::portable
