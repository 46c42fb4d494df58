#pragma once

#include <vector>

#include "joist/model/pcollection.h"

namespace joist {
namespace internal {

Collection& AddWait(const AnyCollection& input, const std::vector<AnyCollection>& signals);

}  // namespace internal

/// Holds each element back until the matching window of every signal has expired, and so until the
/// steps that produce them are done with it: `rows | WaitOn(first_write) | second_write`.
class WaitOn {
 public:
  template <class... Signals>
  explicit WaitOn(PCollection<Signals>... signals) : signals_{signals...} {}

  template <class T>
  PCollection<T> Expand(PCollection<T> input) const {
    return {input.pipeline(), internal::AddWait(input, signals_)};
  }

 private:
  std::vector<internal::AnyCollection> signals_;
};

}  // namespace joist
