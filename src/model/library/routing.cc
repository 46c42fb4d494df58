// The parts of the library that move whole batches, and so need no element type.

#include <fmt/format.h>

#include "joist/model/library/batching.h"
#include "joist/model/library/elements.h"
#include "joist/model/library/wait.h"
#include "joist/model/side_inputs.h"

namespace joist::internal {
namespace {

class Router final : public Operator {
 public:
  Router(StepContext& context, std::size_t count, const ChooseOutputs& choose)
      : context_(context), choose_(choose), indices_(count) {}

  void Receive(AnyBatch& batch) override {
    chosen_.clear();
    choose_(batch, chosen_);
    for (std::uint32_t i = 0; i < chosen_.size(); ++i) {
      if (chosen_[i] < 0 || chosen_[i] >= std::ssize(indices_)) {
        throw Error(fmt::format("partition {} was chosen, but they go from 0 to {}", chosen_[i],
                                indices_.size() - 1));
      }
      indices_[chosen_[i]].push_back(i);
    }
    for (std::size_t output = 0; output < indices_.size(); ++output) {
      if (!indices_[output].empty())
        context_.output(output).Receive(*batch.Select(indices_[output]));
      indices_[output].clear();
    }
  }

 private:
  StepContext& context_;
  const ChooseOutputs& choose_;
  std::vector<std::int64_t> chosen_;
  std::vector<std::vector<std::uint32_t>> indices_;
};

struct Discard final : Operator {
  void Receive(AnyBatch& /*batch*/) override {}
};

}  // namespace

Step& AddPartition(const AnyCollection& input, std::size_t count, ChooseOutputs choose) {
  if (count == 0) input.pipeline().Refuse("it needs at least one partition");
  Step& step = AddParDoStep(input, Step::Kind::kParDo, {},
                            [count, choose = std::move(choose)](StepContext& context) {
                              return std::make_unique<Router>(context, count, choose);
                            });
  for (std::size_t i = 0; i < count; ++i) {
    input.pipeline().AddOutput(step, input.node().prototype->NewEmpty()).schema =
        input.node().schema;
  }
  return step;
}

// A side input with no element is ready only once its window has expired.
Collection& AddWait(const AnyCollection& input, const std::vector<AnyCollection>& signals) {
  SideSteps views;
  for (const AnyCollection& signal : signals) {
    const Pipeline::Scope scope(input.pipeline(), "Signal");
    Step& step = AddParDoStep(signal, Step::Kind::kParDo, {},
                              [](StepContext& /*context*/) { return std::make_unique<Discard>(); });
    const PCollection<Unit> nothing = AddOutput<Unit>(input.pipeline(), step);
    nothing.node().windowing.trigger = Never();
    views.push_back(&(nothing | AsIterable()).step());
  }
  return AddAwait(input, views);
}

void CheckBatchLimits(const Pipeline& pipeline, const BatchLimits& limits) {
  if (!limits.size && !limits.bytes && !limits.max_wait) {
    pipeline.Refuse("it needs a size, a number of bytes or a longest wait");
  }
  if (limits.size.value_or(1) < 1 || limits.bytes.value_or(1) < 1 ||
      limits.max_wait.value_or(Duration()) < Duration()) {
    pipeline.Refuse("its limits must be positive");
  }
}

}  // namespace joist::internal
