// Counts a stream of 5,000 keys in windows of 10 s that slide by 2 s, as SlidingCount.java does.

#include "cpp/digest.h"
#include "cpp/event_stream.h"

using namespace joist;
using namespace joist::bench;
using namespace std::chrono_literals;

int main(int argc, char** argv) {
  return Main(argc, argv, [](Pipeline& p) {
    const auto schedule = Schedule::From(p.options(), /*events_per_second=*/100'000);
    GenerateEvents(p, schedule, [](Tick tick) { return Scramble(tick.id) % 5000; })  //
        | WindowInto(SlidingWindows(10s, 2s))                                        //
        | CountPerElement()                                                          //
        | Map([](KV<std::int64_t, std::int64_t> count, Instant last) {
            return Result{count.key, last.time_since_epoch().count() + count.value};
          }) |
        Digest();
    return RunAndPrintDigest(p);
  });
}
