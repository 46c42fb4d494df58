#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "joist/model/elementwise.h"
#include "support/errors.h"

namespace joist::testing {

/// The elements of a collection, in no order, once its pipeline has run on the local runner.
template <class T>
std::shared_ptr<std::vector<T>> Collect(PCollection<T> input) {
  struct Keep {
    void Process(T element) const {
      const std::lock_guard lock(*mutex);
      elements->push_back(std::move(element));
    }
    std::shared_ptr<std::vector<T>> elements = std::make_shared<std::vector<T>>();
    std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
  } keep;
  input | ParDo(keep);
  return keep.elements;
}

/// Runs the pipeline of a collection, and returns its elements.
template <class T>
std::vector<T> RunAndCollect(PCollection<T> input) {
  const auto elements = Collect(input);
  input.pipeline().Run();
  return *elements;
}

}  // namespace joist::testing
