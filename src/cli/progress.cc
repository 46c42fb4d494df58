#include "cli/progress.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "cli/terminal.h"
#include "model/job_info.h"

namespace joist::cli {
namespace {

constexpr int kBarWidth = 24;
constexpr const char* kClearLine = "\r\x1b[K";

std::optional<double> FractionDone(const Metrics& metrics) {
  for (const std::string unit : {"bytes", "rows"}) {
    if (const auto total = static_cast<double>(metrics.Total(unit + "_total")); total > 0) {
      return std::min(1.0, static_cast<double>(metrics.Total(unit + "_read")) / total);
    }
  }
  return std::nullopt;
}

/// The cursor goes back to the start, so that other output overwrites the bar.
void DrawBar(const Metrics& metrics, double seconds) {
  std::string bar;
  if (const std::optional<double> done = FractionDone(metrics)) {
    bar = fmt::format("[{:<{}}] {:3.0f}%  ", std::string(static_cast<int>(*done * kBarWidth), '='),
                      kBarWidth, *done * 100);
  }
  fmt::print(stderr, "{}{}{} rows read  {:.0f} s\r", kClearLine, bar,
             fmt::group_digits(metrics.Total("rows_read")), seconds);
}

}  // namespace

Metrics RunAndReport(Pipeline& pipeline) {
  const auto seconds = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  RunControl control;
  bool drawn = false;
  // The runner shows a stream's status itself.
  if (isatty(STDERR_FILENO) != 0 && !pipeline.graph().is_streaming()) {
    control.on_progress = [&](const Metrics& metrics) {
      DrawBar(metrics, seconds());
      drawn = true;
    };
  }
  Metrics metrics = [&] {
    const absl::Cleanup erase = [&] { std::fputs(drawn ? kClearLine : "", stderr); };
    return pipeline.Run(control).metrics;
  }();
  if (pipeline.job().runs_on) return metrics;
  // The work is committed, so a standard error that takes nothing must not fail the run.
  const std::string totals =
      fmt::format("{} rows read, {} written, {} failed in {:.2f} s\n",
                  fmt::group_digits(metrics.Total("rows_read")),
                  fmt::group_digits(metrics.Total("rows_written")),
                  fmt::group_digits(metrics.Total("rows_failed")), seconds());
  std::fputs(totals.c_str(), stderr);
  return metrics;
}

}  // namespace joist::cli
