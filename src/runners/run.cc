// The methods of Pipeline that depend on the runner.

#include <fmt/format.h>

#include "joist/model/pipeline.h"
#include "runners/local/job.h"
#include "runners/local/keyed/partition.h"
#include "values/log.h"

namespace joist {
namespace {

void ReportDropped(const Metrics& metrics) {
  for (const MetricValue& metric : metrics.values) {
    if (metric.name == local::kDroppedLate || metric.name == local::kDroppedClosed) {
      Warn(fmt::format("step {} dropped {} elements that came after {}", metric.step, metric.value,
                       metric.name == local::kDroppedLate ? "their window had expired"
                                                          : "their trigger had finished"));
    }
  }
}

void CleanUp(std::vector<std::function<void()>>& cleanups) {
  for (; !cleanups.empty(); cleanups.pop_back()) {
    try {
      cleanups.back()();
    } catch (const std::exception& error) {
      Warn(fmt::format("could not clean up: {}", error.what()));
    }
  }
}

}  // namespace

bool Pipeline::MayRepeatBundles() { return local::Settings::From(options_).checking; }

RunResult Pipeline::Run(const RunControl& control) {
  while (!finishers_.empty()) {
    const auto finish = std::move(finishers_.back());
    finishers_.pop_back();
    finish();
  }
  if (std::exchange(has_run_, true)) throw UsageError("a pipeline runs only once");
  internal::MetricBook book;
  RunResult result;
  try {
    const internal::CancellationScope cancellation(should_cancel_);
    const local::Settings settings = local::Settings::From(options_);
    options_.Validate();
    {
      const internal::MetricCells::Scope scope(&book.NewCells("Plan"));
      // A plan may add others.
      for (; !plans_.empty(); plans_.pop_front()) plans_.front()();
    }
    ThrowIfCancelled();
    result.snapshot = local::RunJob(graph_, settings, control, should_cancel_, book);
  } catch (...) {
    CleanUp(cleanups_);
    if (should_cancel_()) throw Cancelled();
    throw;
  }
  CleanUp(cleanups_);
  result.metrics = book.Read();
  ReportDropped(result.metrics);
  return result;
}

}  // namespace joist
