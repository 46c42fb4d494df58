#include "joist/model/internal/broadcast.h"

#include <mutex>

#include "joist/model/basics.h"
#include "joist/model/internal/view_maker.h"
#include "model/job_info.h"

namespace joist::internal {
namespace {

/// About what a hash table takes for each element.
constexpr std::size_t kIndexBytes = 48;
/// One thread builds the table, so with more than this a grouping on many threads is faster.
constexpr std::size_t kMostElements = 1 << 25;

using Batches = std::vector<std::unique_ptr<AnyBatch>>;

/// What the threads have gathered. It goes around the runner, which CanBroadcast allows.
struct Pile {
  void (*unshare)(AnyBatch&) = nullptr;
  std::mutex mutex;
  Batches batches;
  std::size_t count = 0;
  bool overflowed = false;
  /// Piles last until the run ends, so those of a pipeline share one step's allowance.
  std::size_t sharers = 1;
};

class AddToPile final : public Operator {
 public:
  AddToPile(Pile& pile, StepContext& context) : pile_(pile), context_(context) {}

  void Receive(AnyBatch& batch) override {
    bytes_ += batch.bytes() + batch.size() * kIndexBytes;
    const std::size_t limit = context_.memory_allowance() / pile_.sharers;
    if (pile_.unshare != nullptr && bytes_ <= limit) pile_.unshare(batch);
    std::unique_lock lock(pile_.mutex);
    pile_.count += batch.size();
    if (!pile_.overflowed && bytes_ <= limit && pile_.count <= kMostElements) {
      return pile_.batches.push_back(batch.Take());
    }
    pile_.overflowed = true;
    Batches earlier = std::exchange(pile_.batches, {});
    lock.unlock();
    for (auto& held : earlier) context_.output(0).Receive(*std::exchange(held, nullptr));
    context_.output(0).Receive(batch);
  }

 private:
  Pile& pile_;
  StepContext& context_;
  std::size_t bytes_ = 0;
};

/// The side input of a collection with no elements, which is ready once the pile is complete.
class PileView final : public ViewMaker {
 public:
  PileView(std::shared_ptr<Pile> pile, MakeBroadcast make)
      : pile_(std::move(pile)), make_(std::move(make)) {}

  std::shared_ptr<const void> MakeValue(AnyBatch* /*pane*/,
                                        ViewStorage& /*storage*/) const override {
    return pile_->overflowed ? nullptr : make_(std::move(pile_->batches));
  }
  bool IsPaged(AnyBatch& /*pane*/) const override { return false; }

 private:
  std::shared_ptr<Pile> pile_;
  MakeBroadcast make_;
};

}  // namespace

bool FiresAtTheEnd(const AnyCollection& input) {
  return input.is_bounded() && input.windowing().windows == GlobalWindows() &&
         input.windowing().timestamps == TimestampCombiner::kEndOfWindow;
}

bool CanBroadcast(const AnyCollection& a, const AnyCollection& b) {
  return FiresAtTheEnd(a) && FiresAtTheEnd(b) && !a.pipeline().MayRepeatBundles();
}

BroadcastOutputs Broadcast(const AnyCollection& input, MakeBroadcast make,
                           void (*unshare)(AnyBatch&)) {
  Pipeline& pipeline = input.pipeline();
  const Pipeline::Scope scope(pipeline, "Broadcast");
  const auto pile = std::make_shared<Pile>();
  pile->unshare = unshare;
  ++pipeline.job().broadcasts;
  pipeline.OnBuilt([pile, &pipeline](const Graph& graph) {
    // A checkpoint would not hold the pile.
    pile->overflowed = graph.is_streaming();
    pile->sharers = pipeline.job().broadcasts;
  });

  Step& step = AddParDoStep(input, Step::Kind::kParDo, {}, [pile](StepContext& context) {
    return std::make_unique<AddToPile>(*pile, context);
  });
  Collection& overflow = pipeline.AddOutput(step, input.node().prototype->NewEmpty());
  overflow.schema = input.node().schema;
  const auto nothing = AddOutput<Unit>(pipeline, step);
  const Pipeline::Scope view_scope(pipeline, "View");
  return {AddView(nothing, new PileView(pile, std::move(make))), overflow};
}

Collection& AddEither(const AnyCollection& found, const AnyCollection& grouped) {
  found.node().windowing = grouped.windowing();
  found.node().grouped = grouped.node().grouped;
  return AddFlatten({found, grouped});
}

}  // namespace joist::internal
