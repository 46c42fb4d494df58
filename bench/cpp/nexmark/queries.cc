#include "cpp/nexmark/queries.h"

#include <algorithm>
#include <cmath>

#include "cpp/nexmark/winning_bids.h"
#include "joist/model/library/combine_fns.h"
#include "joist/model/library/joins.h"

namespace joist::bench::nexmark {
namespace {

using namespace std::chrono_literals;
using std::int64_t;
using Events = PCollection<Event>;
using Results = PCollection<Result>;
using Pair = KV<int64_t, int64_t>;

Result PairResult(Pair pair) { return {pair.key, pair.value}; }
Result BidResult(const Bid& bid) { return {bid.auction, bid.price}; }

struct Recode {
  void Process(const Event& event, Output<Event>& out) {
    bytes.Truncate(0);
    Encode(event, bytes);
    encoded_bytes.Add(bytes.size());
    Decoder in(bytes.view());
    out.Emit(Decode<Event>(in));
  }

  Encoder bytes;
  Counter encoded_bytes{"bytes"};
};

/// 0: every event, encoded and decoded.
Results PassThrough(Events events) {
  return events | ParDo([] { return Recode(); }) | Map([](const Event& event) {
           if (const Bid* bid = std::get_if<Bid>(&event)) return BidResult(*bid);
           if (const Person* person = std::get_if<Person>(&event)) return Result{person->id, 0};
           return Result{std::get<Auction>(event).id, std::get<Auction>(event).reserve};
         });
}

/// 1: every bid, in euros.
Results ConvertCurrency(Events events) {
  return events | Only<Bid>() | Map([](Bid bid) {
           bid.price = bid.price * 89 / 100;
           return bid;
         }) |
         Map(BidResult);
}

/// 2: the bids of some auctions.
Results Select(Events events) {
  return events | Only<Bid>() | Filter([](const Bid& bid) { return bid.auction % 123 == 0; }) |
         Map(BidResult);
}

struct Suggestion {
  std::string name;
  std::string city;
  std::string state;
  int64_t auction;
};

/// Forgets a seller after ten quiet minutes.
struct JoinSellers {
  struct State {
    ValueState<Person> seller;
    BagState<Auction> waiting;
    EventTimer forget;
  };

  void Process(KV<int64_t, Event>&& event, State& state, Instant time,
               Output<Suggestion>& out) const {
    if (Person* person = std::get_if<Person>(&event.value)) {
      state.seller.Write(std::move(*person));
    } else {
      state.waiting.Add(std::get<Auction>(std::move(event.value)));
    }
    if (const std::optional<Person>& seller = state.seller.Read()) {
      for (const Auction& auction : state.waiting.Read()) {
        out.Emit({seller->name, seller->city, seller->state, auction.id});
      }
      state.waiting.Clear();
    }
    state.forget.Set(time + 10min);
  }

  void OnTimer(const int64_t& /*id*/, State& state, const FiredTimer& /*timer*/) const {
    state.seller.Clear();
    state.waiting.Clear();
  }
};

/// 3: who is selling in category 10 in three states.
Results SuggestLocalItems(Events events) {
  const auto by_seller = [](Event&& event, Output<KV<int64_t, Event>>& out) {
    if (const Auction* auction = std::get_if<Auction>(&event)) {
      if (auction->category == 10) out.Emit({auction->seller, std::move(event)});
    } else if (const Person* person = std::get_if<Person>(&event)) {
      const std::string& state = person->state;
      if (state == "OR" || state == "ID" || state == "CA") out.Emit({person->id, std::move(event)});
    }
  };
  return events | FlatMap(by_seller) | ParDo(JoinSellers()) |
         Map([](const Suggestion& found) { return Result{found.auction, found.state[0]}; });
}

/// 4: the mean closing price of each category, in sliding windows.
Results AverageByCategory(PCollection<Sale> sales) {
  return sales | Map([](const Sale& sale) { return Pair{sale.auction.category, sale.bid.price}; }) |
         WindowInto(SlidingWindows(10s, 5s)) | CombinePerKey(Mean()) |
         Map([](KV<int64_t, double> mean) { return Result{mean.key, std::llround(mean.value)}; });
}

/// The pairs that share the greatest value.
struct AllGreatest {
  using Pairs = std::vector<Pair>;

  Pairs Create() const { return {}; }
  void Add(Pairs& best, Pair pair) const {
    if (!best.empty() && pair.value > best.front().value) best.clear();
    if (best.empty() || pair.value == best.front().value) best.push_back(pair);
  }
  void Merge(Pairs& best, const Pairs& other) const {
    for (const Pair pair : other) Add(best, pair);
  }
  Pairs Extract(const Pairs& best) const { return best; }
};

/// 5: the auctions with the most bids, in sliding windows.
Results HotItems(Events events) {
  return events | Only<Bid>(std::mem_fn(&Bid::auction)) | WindowInto(SlidingWindows(10s, 5s)) |
         CountPerElement() | CombineGlobally(AllGreatest()) |
         FlatMap([](const std::vector<Pair>& hottest, Output<Result>& out) {
           for (const Pair pair : hottest) out.Emit(PairResult(pair));
         });
}

/// 6: the mean of each seller's last ten sales, as they close. How many sales share a pane is up to
/// the runner, so only a seller's last pane counts as a result.
Results AverageBySeller(PCollection<Sale> sales) {
  const auto earlier = [](const Bid& a, const Bid& b) {
    return std::tie(a.time, a.price) < std::tie(b.time, b.price);
  };
  const auto mean = [](const KV<int64_t, std::vector<Bid>>& latest) {
    double total = 0;
    for (const Bid& bid : latest.value) total += bid.price;
    return Result{latest.key, std::llround(total / latest.value.size())};
  };
  return sales | Map([](Sale&& sale) { return KV{sale.auction.seller, std::move(sale.bid)}; }) |
         WindowInto(
             {.trigger = Repeatedly(AfterCount(1)), .accumulation = Accumulation::kAccumulating}) |
         CombinePerKey(Top(10, earlier)) | Map(mean) |
         Filter([](Result /*result*/, Pane pane) { return pane.is_last; });
}

/// 7: the highest bids of each fixed window. Beam's suite asks for a side input here.
Results HighestBids(Events events) {
  const auto bids = events | Only<Bid>() | WindowInto(FixedWindows(10s));
  const auto highest = bids | Map(&Bid::price) | CombineGlobally(Max()) | AsSingleton();
  return bids | Filter([](const Bid& bid, int64_t price) { return bid.price == price; }, highest) |
         Map(BidResult);
}

/// 8: the auctions of people who joined in the same fixed window.
Results MonitorNewUsers(Events events) {
  using People = Output<KV<int64_t, Person>>;
  using Auctions = Output<KV<int64_t, Auction>>;
  const auto by_seller = [](Event&& event, People& people, Auctions& auctions) {
    if (Person* person = std::get_if<Person>(&event)) {
      people.Emit({person->id, std::move(*person)});
    } else if (Auction* auction = std::get_if<Auction>(&event)) {
      auctions.Emit({auction->seller, std::move(*auction)});
    }
  };
  const auto [people, auctions] = events | WindowInto(FixedWindows(10s)) | FlatMap(by_seller);
  return InnerJoin(people, auctions) |
         Map([](const auto& pair) { return Result{pair.key, pair.value.right.reserve}; });
}

/// 11: how many bids each bidder makes in each session.
Results UserSessions(Events events) {
  return events | Only<Bid>(std::mem_fn(&Bid::bidder)) |
         WindowInto({.windows = Sessions(10s),
                     .trigger = Repeatedly(AfterCount(100'000)),
                     .allowed_lateness = 1s}) |
         CountPerElement() | Map(PairResult);
}

}  // namespace

Results Query(int number, Events events, const Schedule& schedule) {
  const auto sales = [&] { return WinningBids(events, 2 * MeanAuctionLength(schedule)); };
  switch (number) {
    case 0:
      return PassThrough(events);
    case 1:
      return ConvertCurrency(events);
    case 2:
      return Select(events);
    case 3:
      return SuggestLocalItems(events);
    case 4:
      return AverageByCategory(sales());
    case 5:
      return HotItems(events);
    case 6:
      return AverageBySeller(sales());
    case 7:
      return HighestBids(events);
    case 8:
      return MonitorNewUsers(events);
    case 11:
      return UserSessions(events);
    default:
      throw UsageError("--query must be from 0 to 8, or 11");
  }
}

}  // namespace joist::bench::nexmark
