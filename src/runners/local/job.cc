#include "runners/local/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "runners/local/drivers/source_drivers.h"
#include "runners/local/scheduler.h"

namespace joist::local {
namespace {

using std::chrono::steady_clock;

constexpr Duration kTickInterval(100);

class Job {
 public:
  Job(const internal::Graph& graph, const Settings& settings, const RunControl& control,
      internal::MetricBook& metrics)
      : control_(control),
        metrics_(metrics),
        storage_(settings.memory_limit, settings.threads),
        stages_(graph, storage_),
        scheduler_({settings, stages_, storage_, clock_, metrics,
                    !std::ranges::all_of(graph.collections, &internal::Collection::bounded)}) {
    for (Stage& stage : stages_.all()) {
      if (auto* script = dynamic_cast<TestStreamDriver*>(stage.driver.get())) {
        scripts_.push_back(script);
        clock_.Script(AtMillis(0));
      }
    }
  }

  void Run() {
    try {
      RunRounds();
    } catch (...) {
      try {
        scheduler_.Teardown();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure says more
      }
      throw;
    }
    scheduler_.Teardown();
  }

 private:
  void RunRounds() {
    while (true) {
      for (const TestStreamDriver* script : scripts_) {
        clock_.Script(clock_.Now() + script->NextTimeAdvance());
      }
      scheduler_.RunRound([this] { Tick(); });
      scheduler_.Commit();
      stages_.ForgetPastViews();
      if (Unfinished() == nullptr) return;
      if (std::ranges::none_of(scripts_, &TestStreamDriver::has_more)) AwaitWork();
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
      throw Error(fmt::format("the job cannot advance: step {} holds the watermark at {}{}",
                              holder.root().name, ToString(holder.output_watermark),
                              script_holds ? "; end it with AdvanceWatermarkToInfinity" : ""));
    }
    if (clock_.is_scripted()) return clock_.Script(std::max(clock_.Now(), wakes.clock));
    while (clock_.Now() < wakes.clock) {
      std::this_thread::sleep_for(std::min(wakes.clock - clock_.Now(), kTickInterval));
      Tick();
    }
  }

  void Tick() {
    if (!control_.on_progress || steady_clock::now() < next_progress_) return;
    next_progress_ = steady_clock::now() + kTickInterval / 2;
    control_.on_progress(metrics_.Read());
  }

  const RunControl& control_;
  internal::MetricBook& metrics_;
  Clock clock_;
  Storage storage_;
  Stages stages_;
  Scheduler scheduler_;
  std::vector<const TestStreamDriver*> scripts_;
  steady_clock::time_point next_progress_;
};

}  // namespace

void RunJob(const internal::Graph& graph, const Settings& settings, const RunControl& control,
            internal::MetricBook& metrics) {
  Job(graph, settings, control, metrics).Run();
}

}  // namespace joist::local
