#include "cpp/nexmark/events.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace joist::bench::nexmark {
namespace {

using std::int64_t;

// Each cycle of events has one person, then three auctions, then bids.
constexpr int64_t kCycle = 50;
constexpr int64_t kAuctionsInCycle = 3;

constexpr int64_t kFirstId = 1000;
constexpr int64_t kOpenAuctions = 100;
constexpr int64_t kActivePeople = 1000;
constexpr int64_t kEventsWhileOpen = kOpenAuctions * kCycle / kAuctionsInCycle;
/// An event may name a person or an auction that is up to this many from being created.
constexpr int64_t kLead = 10;

constexpr std::array kStates{"AZ", "CA", "ID", "OR", "WA", "WY"};
constexpr std::array kCities{"Tucson", "Sacramento", "Idaho Falls", "Eugene",  "Spokane",
                             "Casper", "San Diego",  "Flagstaff",   "Olympia", "Salem"};

/// The sequence that java.util.Random specifies.
class Random {
 public:
  explicit Random(int64_t seed) : state_(seed ^ kMultiplier) {}

  int64_t Below(int64_t bound) {
    const auto limit = static_cast<std::uint32_t>(bound);
    if (std::has_single_bit(limit)) return bound * Bits(31) >> 31;
    while (true) {
      const std::uint32_t bits = Bits(31);
      if (bits - bits % limit + (limit - 1) < 1U << 31) return bits % limit;
    }
  }

  double Fraction() {
    const int64_t high = Bits(26);
    return static_cast<double>(high << 27 | Bits(27)) * 0x1p-53;
  }

  /// From a to p, eight at a time.
  std::string Letters(std::size_t size) {
    std::string text(size + 7, '\0');
    for (std::size_t at = 0; at < size; at += 8) {
      const std::uint64_t eight = (Step() & 0x0F0F0F0F0F0F0F0F) + 0x6161616161616161;
      std::memcpy(&text[at], &eight, 8);
    }
    text.resize(size);
    return text;
  }

 private:
  static constexpr std::uint64_t kMultiplier = 0x5DEECE66D;

  std::uint64_t Step() { return state_ = state_ * kMultiplier + 11; }
  std::uint32_t Bits(int count) { return static_cast<std::uint32_t>(Step() << 16 >> (64 - count)); }

  std::uint64_t state_;
};

/// Cents, spread evenly over six orders of magnitude.
int64_t Price(Random& random) { return std::llround(std::pow(10, random.Fraction() * 6) * 100); }

std::string Words(Random& random, int64_t longest) {
  std::string text(3 + random.Below(longest - 3), ' ');
  for (char& letter : text) {
    if (random.Below(13) != 0) letter = static_cast<char>('a' + random.Below(26));
  }
  return text;
}

/// `mean` bytes, give or take a fifth.
std::string Padding(Random& random, std::size_t mean) {
  const auto spread = static_cast<int64_t>(mean + 2) / 5;
  return random.Letters(mean - spread + random.Below(2 * spread));
}

/// One in each hundred is hot until the next comes.
int64_t Hot(int64_t newest) { return newest - newest % 100; }

int64_t AnyOfLatest(Random& random, int64_t newest, int64_t count) {
  const int64_t oldest = std::max<int64_t>(newest + 1 - count, 0);
  return oldest + random.Below(newest + 1 - oldest + kLead);
}

Person MakePerson(Random& random, int64_t index, Instant time) {
  Person person{.id = kFirstId + index, .time = time};
  person.name = std::string("Buyer ") + static_cast<char>('A' + random.Below(11));
  person.name += std::string(". ") + static_cast<char>('A' + random.Below(9)) + '.';
  person.email = Words(random, 7) + '@';
  person.email += Words(random, 5) + ".com";
  for (int group = 0; group < 4; ++group) {
    person.credit_card += ' ' + std::to_string(10'000 + random.Below(10'000)).substr(1);
  }
  person.credit_card.erase(0, 1);
  person.city = kCities[random.Below(kCities.size())];
  person.state = kStates[random.Below(kStates.size())];
  person.extra =
      Padding(random, 171 - person.name.size() - person.email.size() - person.city.size());
  return person;
}

Auction MakeAuction(Random& random, int64_t index, int64_t newest_person, Instant time,
                    Duration mean_length) {
  Auction auction{.id = kFirstId + index, .time = time};
  auction.seller =
      kFirstId + (random.Below(4) > 0 ? Hot(newest_person)
                                      : AnyOfLatest(random, newest_person, kActivePeople));
  auction.category = 10 + random.Below(5);
  auction.initial_bid = Price(random);
  auction.expires = time + Duration(1 + random.Below(mean_length.count() * 2));
  auction.item = Words(random, 20);
  auction.description = Words(random, 100);
  auction.reserve = auction.initial_bid + Price(random);
  auction.extra = Padding(random, 452 - auction.item.size() - auction.description.size());
  return auction;
}

// Braces draw the members from left to right.
Bid MakeBid(Random& random, int64_t newest_auction, int64_t newest_person, Instant time) {
  return {.auction = kFirstId + (random.Below(2) > 0
                                     ? Hot(newest_auction)
                                     : AnyOfLatest(random, newest_auction, kOpenAuctions + 1)),
          .bidder =
              kFirstId + (random.Below(4) > 0 ? Hot(newest_person) + 1
                                              : AnyOfLatest(random, newest_person, kActivePeople)),
          .price = Price(random),
          .time = time,
          .extra = Padding(random, 68)};
}

}  // namespace

Event MakeEvent(const Schedule& schedule, Tick tick) {
  Random random(tick.id);
  const Instant time = schedule.TimeOf(tick.number);
  const int64_t cycle = tick.id / kCycle;
  const int64_t place = tick.id % kCycle;
  if (place == 0) return MakePerson(random, cycle, time);
  const int64_t newest_auction = cycle * kAuctionsInCycle + std::min(place, kAuctionsInCycle) - 1;
  if (place > kAuctionsInCycle) return MakeBid(random, newest_auction, cycle, time);
  return MakeAuction(random, newest_auction, cycle, time,
                     schedule.TimeOf(tick.number + kEventsWhileOpen) - time);
}

Duration MeanAuctionLength(const Schedule& schedule) {
  return schedule.TimeOf(kEventsWhileOpen) - schedule.TimeOf(0) + Duration(1);
}

}  // namespace joist::bench::nexmark
