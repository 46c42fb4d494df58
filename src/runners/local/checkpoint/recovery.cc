#include "runners/local/checkpoint/recovery.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>

#include "runners/local/checkpoint/fit.h"
#include "values/log.h"

namespace joist::local {
namespace {

namespace fs = std::filesystem;

fs::path StateFolder() {
  const char* const state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return fs::path(state) / "joist/jobs";
  const char* const home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return fs::path(home) / ".local/state/joist/jobs";
  throw UsageError("HOME is not set, so give --checkpoint_dir, or --checkpoints=false");
}

/// The last part of a path, made fit for a name, and a hash of all of it.
std::string NameAfter(const std::string& path) {
  std::string name = fs::path(path).filename().string().substr(0, kLongestJobName - 9);
  std::ranges::replace_if(name, std::not_fn(IsJobNameCharacter), '-');
  return fmt::format("{}-{:08x}", name, Checksum(path));
}

bool IsScripted(const internal::Graph& graph) {
  return std::ranges::count(graph.steps, internal::Step::Kind::kTestStream, &internal::Step::kind);
}

/// Why the run keeps no checkpoints, or nothing if it does.
std::optional<std::string_view> WhyNoCheckpoints(Pipeline& pipeline,
                                                 const CheckpointSettings& settings,
                                                 const RunControl& control) {
  if (!pipeline.graph().is_streaming()) return "its input is bounded";
  if (!settings.enabled) return "of --checkpoints=false";
  if (control.resume_from) return "it resumes from a snapshot";
  if (settings.job_name || settings.folder) return std::nullopt;
  if (pipeline.job().default_name.empty() || control.should_suspend ||
      IsScripted(pipeline.graph())) {
    return "it has no --job_name or --checkpoint_dir";
  }
  return std::nullopt;
}

}  // namespace

Recovery::Recovery(Pipeline& pipeline, const CheckpointSettings& settings,
                   const RunControl& control)
    : pipeline_(pipeline), settings_(settings), built_plans_(pipeline.job().plan_names) {
  if (const auto reason = WhyNoCheckpoints(pipeline, settings, control)) {
    if (const std::string_view flag = settings.FlagThatNeedsThem(); !flag.empty()) {
      throw UsageError(fmt::format("--{} does not apply: the job keeps no checkpoints, because {}",
                                   flag, *reason));
    }
    if (control.resume_from) start_ = {control.resume_from, &control.resume_from->image};
  } else {
    OpenFolder();
  }
  if (!start_) return;
  std::vector<std::string> misfits = FindMisfits(start_->manifest, pipeline.resources(), false);
  std::ranges::move(FindMisfits(start_->manifest, pipeline.graph(), built_plans_),
                    std::back_inserter(misfits));
  Refuse(misfits);
  pipeline.job().resumes = true;
  pipeline.job().kept_plans = start_->manifest.plans;
}

// Only an empty folder goes.
Recovery::~Recovery() {
  if (folder_ && !settings_.folder) rmdir(folder_->path().c_str());
}

void Recovery::OpenFolder() {
  internal::JobInfo& job = pipeline_.job();
  fs::path path;
  if (settings_.folder)
    path = (fs::absolute(*settings_.folder).lexically_normal() / "").parent_path();
  job.name =
      settings_.job_name.value_or(NameAfter(path.empty() ? job.default_name : path.string()));
  if (path.empty()) path = StateFolder() / job.name;
  try {
    folder_.emplace(path);
    if (settings_.fresh) folder_->Clear();
    if (auto image = folder_->Load()) start_ = std::make_shared<Image>(std::move(*image));
  } catch (const DamageError& error) {
    ThrowDamaged(error);
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot keep checkpoints in {}: {}; --checkpoint_dir names a folder",
                            path.string(), error.code().message()));
  }
  if (start_ && start_->manifest.phase == Manifest::Phase::kFinished) {
    throw UsageError(fmt::format("the job in {} finished at {}; --fresh starts a new one",
                                 path.string(), ToString(start_->manifest.processing_time)));
  }
  if (!start_ && settings_.drains) {
    throw UsageError(fmt::format("--drain finds no checkpoint in {}", path.string()));
  }
  if (job.default_name.empty()) return;
  Warn(start_ ? fmt::format("resuming from the checkpoint of {} in {}",
                            ToString(start_->manifest.processing_time), path.string())
              : "starting a new job, with checkpoints in " + path.string());
}

void Recovery::CheckResources(bool are_all_known) const {
  if (start_) Refuse(FindMisfits(start_->manifest, pipeline_.resources(), are_all_known));
}

void Recovery::Refuse(const std::vector<std::string>& misfits) const {
  if (misfits.empty()) return;
  const std::string list = fmt::to_string(fmt::join(misfits, "\n  "));
  if (!folder_) throw UsageError(fmt::format("cannot resume from the snapshot:\n  {}", list));
  throw UsageError(fmt::format(
      "cannot resume from the checkpoint in {}:\n  {}\n--fresh drops the checkpoint and starts "
      "again; another --job_name or --checkpoint_dir keeps it and starts a second job",
      folder_->path().string(), list));
}

void Recovery::ThrowDamaged(const DamageError& error) const {
  if (!folder_) throw Error(fmt::format("the snapshot is damaged: {}", error.what()));
  throw Error(
      fmt::format("the checkpoint in {} is damaged: {}. --fresh starts a new job, which may repeat "
                  "or miss rows",
                  folder_->path().string(), error.what()));
}

Manifest Recovery::NewManifest() const {
  return {.key_hash = HashOfFixedKey(),
          .resources = Describe(pipeline_.resources()),
          .built_plans = built_plans_,
          .plans = pipeline_.job().kept_plans};
}

void Recovery::ForgetIfUnnamed() {
  if (!settings_.job_name && !settings_.folder) folder_->Clear();
}

}  // namespace joist::local
