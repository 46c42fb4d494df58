#include "runners/local/job.h"
#include "runners/plans.h"

#include <algorithm>
#include <thread>

#include "runners/local/checkpoint/checkpointer.h"
#include "runners/local/checkpoint/recovery.h"
#include "runners/local/drivers/source_drivers.h"
#include "runners/local/stall_watch.h"
#include "runners/local/status/job_status.h"
#include "runners/local/status/metrics_server.h"
#include "values/log.h"

namespace joist::local {
namespace {

using std::chrono::steady_clock;

constexpr Duration kTickInterval(100);
/// Each takes what waits one step further. Timers could supply more for ever.
constexpr int kMostRoundsWhileStopping = 8;

class Job {
 public:
  Job(Pipeline& pipeline, const Settings& settings, const RunControl& control,
      const std::function<bool()>& should_cancel, internal::MetricBook& metrics, Recovery& recovery)
      : settings_(settings),
        control_(control),
        info_(pipeline.job()),
        metrics_(metrics),
        recovery_(recovery),
        storage_(settings.memory_limit, settings.threads),
        stages_(pipeline.graph(), storage_, settings.checking, recovery.folder() != nullptr),
        scheduler_({settings, stages_, storage_, clock_, metrics, should_cancel,
                    pipeline.graph().is_streaming()}),
        stall_watch_(settings.stall_timeout) {
    for (Stage& stage : stages_.all()) {
      if (auto* script = dynamic_cast<TestStreamDriver*>(stage.driver.get())) {
        scripts_.push_back(script);
        clock_.Script(AtMillis(0));
      }
    }
    if (pipeline.graph().is_streaming()) status_.emplace(metrics, !info_.default_name.empty());
  }

  RunResult Run() {
    RunResult result;
    try {
      Begin();
      result = RunRounds();
    } catch (...) {
      try {
        scheduler_.Teardown();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure says more
      }
      throw;
    }
    scheduler_.Teardown();
    if (checkpointer_ && !result.stopped && !is_draining_) recovery_.ForgetIfUnnamed();
    return result;
  }

 private:
  /// The first checkpoint holds the plans, so it comes before any element.
  void Begin() {
    JobFolder* const folder = recovery_.folder();
    const std::shared_ptr<const Image> start = recovery_.TakeStart();
    if (start) Restore(*start);
    if (folder == nullptr) return;
    Manifest manifest = recovery_.NewManifest();
    manifest.sequence = start ? start->manifest.sequence : 0;
    checkpointer_.emplace(*folder, State(), scheduler_, std::move(manifest),
                          settings_.checkpoints.interval());
    if (settings_.checkpoints.drains ||
        (start && start->manifest.phase == Manifest::Phase::kDraining)) {
      Drain();
    }
    checkpointer_->TakeNow();
  }

  void Restore(const Image& image) {
    if (clock_.is_scripted()) clock_.Script(image.manifest.processing_time);
    try {
      State().Restore(image, /*continues=*/recovery_.folder() != nullptr);
    } catch (const DamageError& error) {
      recovery_.ThrowDamaged(error);
    }
  }

  JobState& State() {
    if (state_) return *state_;
    return state_.emplace(stages_, scheduler_, [folder = recovery_.folder()] {
      return folder != nullptr ? folder->NewLogFile() : NewNamelessLogFile();
    });
  }

  RunResult RunRounds() {
    while (true) {
      RunRound();
      if (Unfinished() == nullptr) break;
      if (checkpointer_) checkpointer_->AfterRound();
      info_.can_stop = checkpointer_ && checkpointer_->is_ready();
      const bool may_suspend = control_.should_suspend && (!checkpointer_ || info_.can_stop);
      if ((may_suspend && control_.should_suspend()) || ShouldStop()) return Suspend();
      if (ShouldDrain() || (!is_draining_ && control_.should_drain && control_.should_drain())) {
        Drain();
        if (info_.can_stop) checkpointer_->TakeNow();
      } else if (std::ranges::none_of(scripts_, &TestStreamDriver::has_more)) {
        AwaitWork();
      }
      stall_watch_.Check(stages_);
      Tick();
    }
    if (checkpointer_) checkpointer_->Finish();
    return {};
  }

  void RunRound() {
    for (const TestStreamDriver* script : scripts_) {
      clock_.Script(clock_.Now() + script->NextTimeAdvance());
    }
    if (checkpointer_) checkpointer_->BeforeRound();
    scheduler_.RunRound([this] { Tick(); });
    if (!checkpointer_) scheduler_.TakeAfterCommit()();
    stages_.ForgetPastViews();
    if (status_) status_->Observe(stages_);
  }

  bool ShouldStop() const { return info_.can_stop && info_.should_stop(); }
  bool ShouldDrain() const { return !is_draining_ && info_.should_drain(); }

  void Drain() {
    is_draining_ = true;
    Say("draining: the sources read no more");
    if (checkpointer_) checkpointer_->MarkDraining();
    for (Stage& stage : stages_.all()) {
      if (stage.pipelined != nullptr) stage.pipelined->Drain();
    }
  }

  /// With the sources paused, the commits that wait for a checkpoint are still made.
  RunResult Suspend() {
    if (!checkpointer_) {
      return {.snapshot = std::make_shared<Snapshot>(State().Capture(recovery_.NewManifest()))};
    }
    for (Stage& stage : stages_.all()) {
      if (stage.pipelined != nullptr) stage.pipelined->Pause();
    }
    checkpointer_->TakeNow();
    for (int i = 0; i < kMostRoundsWhileStopping && checkpointer_->holds_input(); ++i) {
      RunRound();
      checkpointer_->TakeNow();
    }
    Say("stopped at a checkpoint; the same command resumes the job");
    return {.stopped = true};
  }

  /// To the user of a program, but not to a test or a library's caller.
  void Say(const std::string& message) {
    if (!status_ || info_.default_name.empty()) return;
    status_->ClearLine();
    Warn(message);
  }

  /// The first stage that may emit more. What it reads is complete, so it holds the watermark.
  const Stage* Unfinished() {
    for (const Stage& stage : stages_.all()) {
      if (stage.output_watermark != kMaxInstant) return &stage;
    }
    return nullptr;
  }

  void AwaitWork() {
    const auto can_release = [&] { return checkpointer_ && checkpointer_->can_release_input(); };
    if (can_release()) return;
    Wakes wakes;
    for (const Stage& stage : stages_.all()) wakes.Include(stage.wakes);
    if (!info_.can_stop || !checkpointer_->holds_input()) ThrowIfStuck(wakes);
    if (clock_.is_scripted()) return clock_.Script(std::max(clock_.Now(), wakes.clock));
    while (clock_.Now() < wakes.clock && !can_release() && !ShouldStop() && !ShouldDrain()) {
      const Duration longest = std::min(wakes.clock - clock_.Now(), kTickInterval);
      checkpointer_ ? checkpointer_->Idle(longest) : std::this_thread::sleep_for(longest);
      stall_watch_.Check(stages_);
      Tick();
    }
  }

  void ThrowIfStuck(const Wakes& wakes) {
    const Stage& holder = *Unfinished();
    const bool script_holds = holder.root().kind == internal::Step::Kind::kTestStream;
    if (wakes.clock == kMaxInstant || (script_holds && wakes.clock > clock_.Now())) {
      throw Error("the job cannot advance: " + Blame(holder) +
                  (script_holds ? "; end it with AdvanceWatermarkToInfinity" : ""));
    }
  }

  void Tick() {
    ThrowIfCancelled();
    if (status_) status_->Tick();
    if (!control_.on_progress || steady_clock::now() < next_progress_) return;
    next_progress_ = steady_clock::now() + kTickInterval / 2;
    control_.on_progress(metrics_.Read());
  }

  const Settings& settings_;
  const RunControl& control_;
  internal::JobInfo& info_;
  internal::MetricBook& metrics_;
  Recovery& recovery_;
  Clock clock_;
  Storage storage_;
  Stages stages_;
  Scheduler scheduler_;
  std::optional<JobState> state_;
  std::optional<Checkpointer> checkpointer_;
  std::optional<JobStatus> status_;
  StallWatch stall_watch_;
  std::vector<const TestStreamDriver*> scripts_;
  steady_clock::time_point next_progress_;
  bool is_draining_ = false;
};

}  // namespace

RunResult RunJob(Pipeline& pipeline, const Settings& settings, const RunControl& control,
                 const std::function<bool()>& should_cancel, internal::MetricBook& metrics) {
  Recovery recovery(pipeline, settings.checkpoints, control);
  std::optional<MetricsServer> server;
  if (settings.metrics_port) server.emplace(settings.metrics_host, *settings.metrics_port, metrics);
  ComputePlans(pipeline, metrics,
               [&](bool are_all_known) { recovery.CheckResources(are_all_known); });
  return Job(pipeline, settings, control, should_cancel, metrics, recovery).Run();
}

}  // namespace joist::local
