#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "cpp/event_stream.h"

// Nexmark's online auction. `extra` pads a person to about 200 bytes, an auction to 500 and a bid
// to 100.
namespace joist::bench::nexmark {

inline constexpr std::int64_t kEventsPerSecond = 10'000;

struct Person {
  std::int64_t id;
  std::string name;
  std::string email;
  std::string credit_card;
  std::string city;
  std::string state;
  Instant time;
  std::string extra;
};

struct Auction {
  std::int64_t id;
  std::string item;
  std::string description;
  std::int64_t initial_bid;
  std::int64_t reserve;
  Instant time;
  Instant expires;
  std::int64_t seller;
  std::int64_t category;
  std::string extra;
};

struct Bid {
  std::int64_t auction;
  std::int64_t bidder;
  std::int64_t price;
  Instant time;
  std::string extra;
};

using Event = std::variant<Person, Auction, Bid>;

/// Every number and time is the one that Beam's generator gives this event with its default
/// configuration, so the two engines' results can be compared. Only the letters of the text differ.
Event MakeEvent(const Schedule& schedule, Tick tick);

/// How long an auction stays open, on average.
Duration MeanAuctionLength(const Schedule& schedule);

/// The events of one kind, each as `convert` returns it.
template <class Kind, class Convert = std::identity>
auto Only(Convert convert = {}) {
  using Out = std::remove_cvref_t<std::invoke_result_t<Convert, Kind>>;
  return FlatMap([convert](Event&& event, Output<Out>& out) {
    if (Kind* wanted = std::get_if<Kind>(&event)) out.Emit(convert(std::move(*wanted)));
  });
}

}  // namespace joist::bench::nexmark
