// Runs one Nexmark query in streaming mode, or lists the events so that SQL can check the queries.

#include <iostream>

#include "cpp/nexmark/queries.h"

using namespace joist;
using namespace joist::bench;
using namespace joist::bench::nexmark;

namespace {

std::int64_t Millis(Instant time) { return time.time_since_epoch().count(); }

void Print(const Person& person) {
  std::cout << "person," << Millis(person.time) << ',' << person.id << ",,,,," << person.state;
}

void Print(const Auction& auction) {
  std::cout << "auction," << Millis(auction.time) << ',' << auction.seller << ',' << auction.id
            << ',' << auction.reserve << ',' << auction.category << ',' << Millis(auction.expires)
            << ',';
}

void Print(const Bid& bid) {
  std::cout << "bid," << Millis(bid.time) << ',' << bid.bidder << ',' << bid.auction << ','
            << bid.price << ",,,";
}

void PrintEvents(const Schedule& schedule) {
  std::cout << "kind,millis,person,auction,price,category,expires,state\n";
  for (std::int64_t id = 0; id < schedule.generators * schedule.events_each; ++id) {
    std::visit([](const auto& event) { Print(event); },
               MakeEvent(schedule, {id, id % schedule.events_each}));
    std::cout << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  return Main(argc, argv, [](Pipeline& p) {
    const auto schedule = Schedule::From(p.options(), kEventsPerSecond);
    const auto query = p.options().Find<int>("query", "Without one, prints the events as CSV");
    if (!query) {
      p.options().Validate();
      PrintEvents(schedule);
      return RunResult();
    }
    const auto events =
        GenerateEvents(p, schedule, [schedule](Tick tick) { return MakeEvent(schedule, tick); });
    Query(*query, events, schedule) | Digest();
    return RunAndPrintDigest(p);
  });
}
