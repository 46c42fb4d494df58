#pragma once

#include "cpp/nexmark/events.h"

namespace joist::bench::nexmark {

struct Sale {
  Auction auction;
  Bid bid;
};

/// At the last instant of each auction, its highest bid that meets the reserve; of equal bids, the
/// first. A bid may come less than `patience` ahead of its auction.
PCollection<Sale> WinningBids(PCollection<Event> events, Duration patience);

}  // namespace joist::bench::nexmark
