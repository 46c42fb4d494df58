#pragma once

#include "joist/model/internal/graph.h"

namespace joist {

/// A collection as a side input. Pass it to ParDo, Map, FlatMap or Filter after the function,
/// which then takes a `const V&` after its element. side_inputs.h makes views.
template <class V>
class View {
 public:
  explicit View(const internal::Step& step) : step_(&step) {}
  const internal::Step& step() const { return *step_; }

 private:
  const internal::Step* step_;
};

}  // namespace joist
