#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "joist/model/combine.h"

// Exact CombineFns, for CombinePerKey, CombineGlobally and CombiningState. Count is in combine.h.
namespace joist {
namespace internal {

[[noreturn]] void ThrowSumOverflow();
Numeric AddNumerics(Numeric a, Numeric b);

template <class T>
struct SumFn {
  using Total = std::conditional_t<std::is_integral_v<T>, std::int64_t,
                                   std::conditional_t<std::is_floating_point_v<T>, double, T>>;

  Total Create() const { return {}; }
  template <class Value>
    requires std::is_same_v<T, Numeric> || Chrono<T> || std::is_arithmetic_v<T>
  void Add(Total& total, const Value& value) const {
    if constexpr (std::is_integral_v<T>) {
      if (__builtin_add_overflow(total, +value, &total)) ThrowSumOverflow();
    } else if constexpr (std::is_same_v<T, Numeric>) {
      total = AddNumerics(total, value);
    } else {
      total += value;
    }
  }
  void Merge(Total& total, const Total& other) const { Add(total, other); }
  Total Extract(const Total& total) const { return total; }
};

template <class T>
struct MeanFn {
  static constexpr bool kNeedsInput = true;

  struct Totals {
    std::conditional_t<std::is_integral_v<T>, Int128, double> sum = 0;
    std::int64_t count = 0;
  };

  Totals Create() const { return {}; }
  void Add(Totals& totals, T value) const
    requires std::is_arithmetic_v<T>
  {
    Merge(totals, {value, 1});
  }
  void Merge(Totals& totals, const Totals& other) const {
    totals.sum += other.sum;
    totals.count += other.count;
  }
  double Extract(const Totals& totals) const {
    return static_cast<double>(totals.sum) / static_cast<double>(totals.count);
  }
};

/// A NaN wins against any number, so that the order of the values does not matter.
template <class Less>
struct Extreme {
  template <class T>
  auto For() const {
    return ReduceFn<T, Extreme>();
  }

  template <class T>
  const T& operator()(const T& kept, const T& value) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (__builtin_isnan(value)) return value;
    }
    return Less()(value, kept) ? value : kept;
  }
};

template <class T, class Less>
struct TopFn {
  using Heap = std::vector<T>;  // the least of those kept comes first

  Heap Create() const { return {}; }
  void Add(Heap& heap, const T& value) const {
    if (heap.size() == count) {
      if (count == 0 || !less(heap.front(), value)) return;
      std::pop_heap(heap.begin(), heap.end(), Greater());
      heap.pop_back();
    }
    heap.push_back(value);
    std::push_heap(heap.begin(), heap.end(), Greater());
  }
  void Merge(Heap& heap, const Heap& other) const {
    for (const T& value : other) Add(heap, value);
  }
  Heap Extract(Heap heap) const {
    std::sort_heap(heap.begin(), heap.end(), Greater());
    return heap;
  }
  auto Greater() const {
    return [this](const T& a, const T& b) { return less(b, a); };
  }

  std::size_t count;
  Less less;
};

template <class T>
struct ToListFn {
  std::vector<T> Create() const { return {}; }
  void Add(std::vector<T>& list, const T& value) const { list.push_back(value); }
  void Merge(std::vector<T>& list, const std::vector<T>& other) const {
    list.insert(list.end(), other.begin(), other.end());
  }
  std::vector<T> Extract(std::vector<T> list) const { return list; }
};

template <template <class> class Fn>
struct ForEachType {
  template <class T>
  Fn<T> For() const {
    return {};
  }
};

}  // namespace internal

/// Integers add up to a std::int64_t and fail on overflow. Also takes doubles, Numeric and
/// Duration.
struct Sum : internal::ForEachType<internal::SumFn> {};
struct Mean : internal::ForEachType<internal::MeanFn> {};
struct Min : internal::Extreme<std::less<>> {};
struct Max : internal::Extreme<std::greater<>> {};
/// A std::vector of all the values, in memory.
struct ToList : internal::ForEachType<internal::ToListFn> {};

/// The `count` greatest values by `less`, greatest first. `Top(3, std::greater())` gives the least.
template <class Less = std::less<>>
class Top {
 public:
  explicit Top(std::size_t count, Less less = {}) : count_(count), less_(std::move(less)) {}

  template <class T>
  internal::TopFn<T, Less> For() const {
    return {count_, less_};
  }

 private:
  std::size_t count_;
  Less less_;
};

}  // namespace joist
