#include "entry/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace joist {
namespace {

constexpr unsigned kGraceSeconds = 5;

std::atomic<bool> interrupted{false};

void OnSignal(int /*signal*/) {
  if (interrupted.exchange(true)) _exit(kInterruptedStatus);
  alarm(kGraceSeconds);
}

}  // namespace

void CancelOnInterrupt(Pipeline& pipeline) {
  for (const int signal : {SIGINT, SIGTERM, SIGALRM}) std::signal(signal, OnSignal);
  pipeline.CancelWhen([] { return interrupted.load(); });
}

}  // namespace joist
