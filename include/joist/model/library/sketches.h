#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "joist/model/library/combine_fns.h"

// CombineFns that answer from a small part of their input.
namespace joist {
namespace internal {

std::uint64_t RandomBits();

/// Keeps the values that drew the highest random numbers.
template <class T>
struct SampleFn {
  using Drawn = KV<std::uint64_t, T>;
  struct ByDraw {
    bool operator()(const Drawn& a, const Drawn& b) const { return a.key < b.key; }
  };

  std::vector<Drawn> Create() const { return {}; }
  void Add(std::vector<Drawn>& kept, const T& value) const { top.Add(kept, {RandomBits(), value}); }
  void Merge(std::vector<Drawn>& kept, const std::vector<Drawn>& other) const {
    top.Merge(kept, other);
  }
  std::vector<T> Extract(const std::vector<Drawn>& kept) const {
    std::vector<T> values;
    values.reserve(kept.size());
    for (const Drawn& drawn : kept) values.push_back(drawn.value);
    return values;
  }

  TopFn<Drawn, ByDraw> top;
};

/// The hashes themselves while they are few, and then HyperLogLog's registers.
struct DistinctSketch {
  std::vector<std::uint64_t> hashes;  // sorted
  std::string registers;

  void Add(std::string_view encoded);
  void AddHash(std::uint64_t hash);
  void MakeRegisters();
  void Merge(const DistinctSketch& other);
  std::int64_t Estimate() const;
};

/// Level i holds values that each stand for 2^i. A full level passes every other value up.
template <class T>
struct QuantilesFn {
  static constexpr bool kNeedsInput = true;
  static constexpr std::size_t kLevelSize = 2048;

  struct Sketch {
    std::vector<std::vector<T>> levels;
    std::optional<T> min;
    std::optional<T> max;
  };

  Sketch Create() const { return {}; }

  void Add(Sketch& sketch, const T& value) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (__builtin_isnan(value)) throw Error("NaN has no place among quantiles");
    }
    Widen(sketch, value);
    Put(sketch, 0, value);
  }

  void Merge(Sketch& sketch, const Sketch& other) const {
    if (!other.min) return;
    Widen(sketch, *other.min);
    Widen(sketch, *other.max);
    for (std::size_t level = 0; level < other.levels.size(); ++level) {
      for (const T& value : other.levels[level]) Put(sketch, level, value);
    }
  }

  std::vector<T> Extract(const Sketch& sketch) const {
    std::vector<std::pair<T, std::uint64_t>> weighted;
    std::uint64_t total = 0;
    for (std::size_t level = 0; level < sketch.levels.size(); ++level) {
      for (const T& value : sketch.levels[level])
        weighted.emplace_back(value, std::uint64_t{1} << level);
      total += sketch.levels[level].size() << level;
    }
    std::sort(weighted.begin(), weighted.end());
    std::vector<T> quantiles{sketch.min.value()};
    std::uint64_t before = 0;
    auto at = weighted.begin();
    for (std::size_t i = 1; i + 1 < count; ++i) {
      const auto rank = static_cast<std::uint64_t>(Int128{total - 1} * i / (count - 1));
      for (; before + at->second <= rank; ++at) before += at->second;
      quantiles.push_back(at->first);
    }
    quantiles.push_back(*sketch.max);
    return quantiles;
  }

  static void Widen(Sketch& sketch, const T& value) {
    if (!sketch.min || value < *sketch.min) sketch.min = value;
    if (!sketch.max || *sketch.max < value) sketch.max = value;
  }

  static void Put(Sketch& sketch, std::size_t level, const T& value) {
    if (sketch.levels.size() <= level) sketch.levels.resize(level + 1);
    sketch.levels[level].push_back(value);
    if (sketch.levels[level].size() < kLevelSize) return;
    std::vector<T> full = std::exchange(sketch.levels[level], {});
    std::sort(full.begin(), full.end());
    for (std::size_t i = RandomBits() % 2; i < full.size(); i += 2) Put(sketch, level + 1, full[i]);
  }

  std::size_t count;
};

}  // namespace internal

/// Up to `count` of the values, each as likely as any other.
class Sample {
 public:
  explicit Sample(std::size_t count) : count_(count) {}

  template <class T>
  internal::SampleFn<T> For() const {
    return {{count_}};
  }

 private:
  std::size_t count_;
};

/// The number of distinct values, in 16 KB: exact up to 2,048, and then with a standard error of
/// 0.8%.
struct ApproximateDistinct {
  using Sketch = internal::DistinctSketch;

  Sketch Create() const { return {}; }
  template <Groupable T>
  void Add(Sketch& sketch, const T& value) const {
    thread_local Encoder encoded;
    encoded.Truncate(0);
    Encode(value, encoded);
    sketch.Add(encoded.view());
  }
  void Merge(Sketch& sketch, const Sketch& other) const { sketch.Merge(other); }
  std::int64_t Extract(const Sketch& sketch) const { return sketch.Estimate(); }
};

/// `count` values at evenly spaced ranks, from the least to the greatest: 5 gives the quartiles.
/// Exact below 2,048 values, and then within 1% of each rank.
class ApproximateQuantiles {
 public:
  explicit ApproximateQuantiles(std::size_t count) : count_(count) {
    if (count < 2) throw UsageError("ApproximateQuantiles needs a count of at least 2");
  }

  template <class T>
  internal::QuantilesFn<T> For() const {
    return {count_};
  }

 private:
  std::size_t count_;
};

}  // namespace joist
