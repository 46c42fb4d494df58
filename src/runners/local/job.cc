#include "runners/local/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "runners/local/drivers/source_drivers.h"
#include "runners/local/scheduler.h"
#include "runners/local/snapshot.h"
#include "values/log.h"

namespace joist::local {
namespace {

using std::chrono::steady_clock;

constexpr Duration kTickInterval(100);
constexpr Duration kStallWarning = std::chrono::minutes(1);

/// Names the step furthest upstream that keeps a stage's watermark where it is.
std::string Blame(const Stage& stage) {
  for (const Stage* earlier : stage.upstream) {
    if (earlier->output_watermark <= stage.output_watermark) return Blame(*earlier);
  }
  return fmt::format("step {} holds the watermark at {}", stage.root().name,
                     ToString(stage.output_watermark));
}

class Job {
 public:
  Job(const internal::Graph& graph, const Settings& settings, const RunControl& control,
      const std::function<bool()>& should_cancel, internal::MetricBook& metrics)
      : settings_(settings),
        control_(control),
        metrics_(metrics),
        storage_(settings.memory_limit, settings.threads),
        stages_(graph, storage_, settings.checking),
        scheduler_({settings, stages_, storage_, clock_, metrics, should_cancel,
                    !std::ranges::all_of(graph.collections, &internal::Collection::bounded)}) {
    for (Stage& stage : stages_.all()) {
      if (auto* script = dynamic_cast<TestStreamDriver*>(stage.driver.get())) {
        scripts_.push_back(script);
        clock_.Script(AtMillis(0));
      }
    }
  }

  std::shared_ptr<const Snapshot> Run() {
    std::shared_ptr<const Snapshot> snapshot;
    try {
      if (control_.resume_from) Restore(*control_.resume_from, stages_, scheduler_, clock_);
      if (!RunRounds()) snapshot = TakeSnapshot(stages_, storage_, clock_);
    } catch (...) {
      try {
        scheduler_.Teardown();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure says more
      }
      throw;
    }
    scheduler_.Teardown();
    return snapshot;
  }

 private:
  /// Returns whether the job ran to its end.
  bool RunRounds() {
    while (true) {
      for (const TestStreamDriver* script : scripts_) {
        clock_.Script(clock_.Now() + script->NextTimeAdvance());
      }
      scheduler_.RunRound([this] { Tick(); });
      scheduler_.Commit();
      stages_.ForgetPastViews();
      if (Unfinished() == nullptr) return true;
      if (control_.should_suspend && control_.should_suspend()) return false;
      if (std::ranges::none_of(scripts_, &TestStreamDriver::has_more)) AwaitWork();
      WatchForStall();
      Tick();
    }
  }

  /// The first stage that may emit more. What it reads is complete, so it holds the watermark.
  const Stage* Unfinished() {
    for (const Stage& stage : stages_.all()) {
      if (stage.output_watermark != kMaxInstant) return &stage;
    }
    return nullptr;
  }

  void AwaitWork() {
    Wakes wakes;
    for (const Stage& stage : stages_.all()) wakes.Include(stage.wakes);
    const Stage& holder = *Unfinished();
    const bool script_holds = holder.root().kind == internal::Step::Kind::kTestStream;
    if (wakes.clock == kMaxInstant || (script_holds && wakes.clock > clock_.Now())) {
      throw Error("the job cannot advance: " + Blame(holder) +
                  (script_holds ? "; end it with AdvanceWatermarkToInfinity" : ""));
    }
    if (clock_.is_scripted()) return clock_.Script(std::max(clock_.Now(), wakes.clock));
    while (clock_.Now() < wakes.clock) {
      std::this_thread::sleep_for(std::min(wakes.clock - clock_.Now(), kTickInterval));
      WatchForStall();
      Tick();
    }
  }

  /// A source may be quiet for good reasons, so by default a stall is only a warning.
  void WatchForStall() {
    const Stage* waiting = nullptr;
    for (const Stage& stage : stages_.all()) {
      if (waiting == nullptr && stage.wakes.watermark < Window().max_timestamp()) waiting = &stage;
    }
    const Instant watermark = waiting != nullptr ? waiting->input_watermark : kMaxInstant;
    if (std::exchange(stalled_watermark_, watermark) != watermark || waiting == nullptr) {
      stalled_since_ = steady_clock::now();
      has_warned_of_stall_ = false;
      return;
    }
    const auto stalled = steady_clock::now() - stalled_since_;
    if (stalled < settings_.stall_timeout.value_or(kStallWarning) || has_warned_of_stall_) return;
    const std::string message =
        fmt::format("step {} has waited {} because {}", waiting->root().name,
                    ToString(std::chrono::floor<Duration>(stalled)), Blame(*waiting));
    if (settings_.stall_timeout) throw Error("the job cannot advance: " + message);
    Warn(message);
    has_warned_of_stall_ = true;
  }

  void Tick() {
    ThrowIfCancelled();
    if (!control_.on_progress || steady_clock::now() < next_progress_) return;
    next_progress_ = steady_clock::now() + kTickInterval / 2;
    control_.on_progress(metrics_.Read());
  }

  const Settings& settings_;
  const RunControl& control_;
  internal::MetricBook& metrics_;
  Clock clock_;
  Storage storage_;
  Stages stages_;
  Scheduler scheduler_;
  std::vector<const TestStreamDriver*> scripts_;
  steady_clock::time_point next_progress_;
  steady_clock::time_point stalled_since_;
  Instant stalled_watermark_ = kMaxInstant;
  bool has_warned_of_stall_ = false;
};

}  // namespace

std::shared_ptr<const Snapshot> RunJob(const internal::Graph& graph, const Settings& settings,
                                       const RunControl& control,
                                       const std::function<bool()>& should_cancel,
                                       internal::MetricBook& metrics) {
  return Job(graph, settings, control, should_cancel, metrics).Run();
}

}  // namespace joist::local
