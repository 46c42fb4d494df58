#include "cpp/nexmark/winning_bids.h"

#include <tuple>

namespace joist::bench::nexmark {
namespace {

using Keyed = KV<std::int64_t, std::variant<Auction, Bid>>;

void KeyByAuction(Event&& event, Output<Keyed>& out) {
  if (Bid* bid = std::get_if<Bid>(&event)) {
    out.Emit({bid->auction, std::move(*bid)});
  } else if (Auction* auction = std::get_if<Auction>(&event)) {
    out.Emit({auction->id, std::move(*auction)});
  }
}

/// Beam's query gets the same effect from windows that depend on their elements.
struct Auctioneer {
  struct State {
    ValueState<Auction> auction;
    ValueState<Bid> best;
    BagState<Bid> waiting;  // for the auction
    ValueState<Instant> waiting_until;
    EventTimer close;
  };

  void Process(Keyed&& event, State& state, Output<Sale>& /*out*/) const {
    if (Auction* auction = std::get_if<Auction>(&event.value)) {
      state.close.Set(auction->expires - Duration(1));
      state.auction.Write(std::move(*auction));
      for (const Bid& bid : state.waiting.Read()) Consider(bid, state);
      state.waiting.Clear();
    } else if (state.auction.empty()) {
      Keep(std::get<Bid>(std::move(event.value)), state);
    } else {
      Consider(std::get<Bid>(event.value), state);
    }
  }

  void OnTimer(const std::int64_t& /*id*/, State& state, const FiredTimer& /*timer*/,
               Output<Sale>& out) const {
    if (!state.best.empty()) out.Emit({*state.auction.Read(), *state.best.Read()});
    state.auction.Clear();
    state.best.Clear();
    state.waiting.Clear();
    state.waiting_until.Clear();
  }

  void Keep(Bid bid, State& state) const {
    if (const Instant until = bid.time + patience; until > state.waiting_until.Read()) {
      state.waiting_until.Write(until);
      state.close.Set(until);
    }
    state.waiting.Add(std::move(bid));
  }

  void Consider(const Bid& bid, State& state) const {
    const Auction& auction = *state.auction.Read();
    if (bid.time + patience <= auction.time || bid.time >= auction.expires) return;
    if (bid.price < auction.reserve) return;
    const std::optional<Bid>& best = state.best.Read();
    if (!best || std::tie(bid.price, best->time) > std::tie(best->price, bid.time)) {
      state.best.Write(bid);
    }
  }

  Duration patience;
};

}  // namespace

PCollection<Sale> WinningBids(PCollection<Event> events, Duration patience) {
  return events | FlatMap(KeyByAuction) | ParDo(Auctioneer{patience});
}

}  // namespace joist::bench::nexmark
