#pragma once

#include <memory>
#include <string_view>

#include "joist/model/par_do.h"

namespace joist::rows {

/// Adds a ParDo whose operator is made as `Op(context, *plan)`, and emits `Out`.
template <class Op, class Out, class Plan>
PCollection<Out> AddPlannedStep(std::string_view name, const internal::AnyCollection& input,
                                Planned<Plan> plan) {
  const Pipeline::Scope scope(input.pipeline(), name);
  const auto make = [plan](internal::StepContext& context) {
    return std::unique_ptr<internal::Operator>(new Op(context, *plan));
  };
  return internal::AddOutput<Out>(
      input.pipeline(), internal::AddParDoStep(input, internal::Step::Kind::kParDo, {}, make));
}

}  // namespace joist::rows
