#pragma once

#include <cstdint>
#include <optional>

#include "joist/model/pcollection.h"

namespace joist {

struct SequenceOptions {
  std::int64_t from = 0;
  /// The first number left out. Without one the sequence never ends.
  std::optional<std::int64_t> to;
  /// At most this many numbers a second.
  std::optional<double> rate;
};

/// Consecutive numbers. With no end or with a rate the collection is unbounded, and each number's
/// timestamp is the time that it is emitted.
class GenerateSequence {
 public:
  explicit GenerateSequence(SequenceOptions options) : options_(options) {}
  PCollection<std::int64_t> Expand(Pipeline& pipeline) const;

 private:
  SequenceOptions options_;
};

struct PeriodicOptions {
  Duration interval;
  /// By default, when the run starts. Instants in the past are emitted at once.
  std::optional<Instant> start;
  /// Nothing is emitted for this instant or after it.
  std::optional<Instant> stop;
};

/// An unbounded collection of instants `interval` apart. Each is emitted when the clock reaches it,
/// and is its own timestamp.
class PeriodicImpulse {
 public:
  explicit PeriodicImpulse(PeriodicOptions options) : options_(options) {}
  PCollection<Instant> Expand(Pipeline& pipeline) const;

 private:
  PeriodicOptions options_;
};

}  // namespace joist
