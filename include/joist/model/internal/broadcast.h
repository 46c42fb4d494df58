#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "joist/model/pcollection.h"

// The first half of a hash join: one input is kept in memory if it fits, so that the other is never
// shuffled. If it does not fit, both go on to a grouping.
namespace joist::internal {

/// Whether a grouping of it would fire once, at the end of the global window and with its time.
bool FiresAtTheEnd(const AnyCollection& input);

/// Whether a join of these may broadcast one: the runner has one process, and both fire so.
bool CanBroadcast(const AnyCollection& a, const AnyCollection& b);

/// What that grouping would stamp its output with.
inline constexpr Stamp kBroadcastStamp{Window().max_timestamp(), {}, {.timing = Timing::kOnTime}};

using MakeBroadcast =
    std::function<std::shared_ptr<const void>(std::vector<std::unique_ptr<AnyBatch>> batches)>;

struct BroadcastOutputs {
  /// A side input: what `make` returned for all of the input, or null if that did not fit.
  const Step& view;
  /// Empty if the input did fit, and otherwise all of it.
  Collection& overflow;
};

/// `unshare`, if given, applies Unshare to the elements of each batch that is kept.
BroadcastOutputs Broadcast(const AnyCollection& input, MakeBroadcast make,
                           void (*unshare)(AnyBatch&) = nullptr);

/// The results of the lookups and those of the grouping, of which only one has any.
Collection& AddEither(const AnyCollection& found, const AnyCollection& grouped);

}  // namespace joist::internal
