#pragma once

#include <cstdint>
#include <iostream>

#include "joist/joist.h"

// A job reduces each result to two numbers, and prints how many results it had and the sum of their
// hashes. Its peers do the same, in digest.py and Digest.java, so equal lines mean equal results.
namespace joist::bench {

struct Result {
  std::int64_t key;
  std::int64_t value;
};

/// Adds this transform's input to the digest.
inline auto Digest() {
  struct Add {
    void Process(Result result) const {
      constexpr std::int64_t kPrime = 2'147'483'647;
      const std::int64_t mixed = (result.key * 1'000'003 + result.value) % kPrime;
      hashes.Update(mixed * mixed % kPrime);
    }
    Distribution hashes{"digest"};
  };
  return ParDo(Add());
}

inline RunResult RunAndPrintDigest(Pipeline& pipeline) {
  RunResult result = pipeline.Run();
  const MetricValue digest = result.metrics.Find("digest").value_or(MetricValue());
  std::cout << digest.count << ' ' << digest.value << '\n';
  return result;
}

/// A number below 2^31 that looks random, by arithmetic that SQL and Java do alike.
inline std::int64_t Scramble(std::int64_t number) {
  const std::int64_t mixed = number * 48'271 % 2'147'483'647;
  return mixed * mixed % 2'147'483'647;
}

}  // namespace joist::bench
