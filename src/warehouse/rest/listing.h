#pragma once

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "warehouse/rest/call.h"

namespace joist::warehouse {

/// One page of a `list` method, with its items under `key`. `fetch(after, count)` gives up to
/// `count` items that follow the one whose `token_of` is `after`.
template <class Fetch, class TokenOf, class ResourceOf>
HttpResponse ReplyWithListing(const Call& call, const char* kind, const char* key,
                              const Fetch& fetch, const TokenOf& token_of,
                              const ResourceOf& resource_of) {
  constexpr std::int64_t kDefault = 50;
  constexpr std::int64_t kLargest = 1000;
  const std::int64_t asked = call.Count("maxResults").value_or(0);
  const std::int64_t size = asked == 0 ? kDefault : std::min(asked, kLargest);
  auto items = fetch(call.Text("pageToken"), size + 1);
  JsonValue page;
  page["kind"] = kind;
  if (std::ssize(items) > size) {
    items.pop_back();
    page["nextPageToken"] = token_of(items.back());
  }
  for (const auto& item : items) page[key].push_back(resource_of(item));
  return Reply(page);
}

}  // namespace joist::warehouse
