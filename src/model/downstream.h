#pragma once

#include "joist/model/basics.h"

namespace joist::internal {

/// Once the graph is built, gives the Flatten behind `gate` a further, empty input from each step
/// that runs user code and depends on `source` in any way, except those that depend on `gate`.
void AwaitReadersOf(const AnyCollection& source, const AnyCollection& gate);

/// The elements of `input`, in a collection that is complete only once every step downstream of
/// `source` has finished, whenever that step is added.
template <class T>
PCollection<T> CompleteAfterReadersOf(const AnyCollection& source, PCollection<T> input) {
  const PCollection<T> gate = Flatten(input);
  AwaitReadersOf(source, gate);
  return gate;
}

}  // namespace joist::internal
