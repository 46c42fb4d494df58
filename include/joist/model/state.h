#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "joist/model/iterable.h"
#include "joist/model/kv.h"
#include "joist/model/timer.h"

// A DoFn over KV<K, V> is stateful if it has a struct `State` of the cells below and of timers:
//
//     struct State { ValueState<int> count; EventTimer flush; };
//     void Process(const KV<K, V>& pair, State& state, Output<T>& out);
//     void OnTimer(const K& key, State& state, const FiredTimer& timer, Output<T>& out);
//     void OnWindowExpiration(const K& key, State& state, Output<T>& out);  // optional
//
// Process declares the step's outputs, even those that only the other methods emit to.
// Each key has its own State in each window, until the window expires, and one thread at a time
// sees it. Elements for an expired window are dropped and counted. OnWindowExpiration is called for
// each key that had an element in the window, but in the global window only if it has state left.
namespace joist {
namespace internal {

struct CellAccess {
  static auto& Held(auto& cell) { return cell.held_; }
};

}  // namespace internal

template <class T>
class ValueState {
 public:
  bool empty() const { return !held_; }
  const std::optional<T>& Read() const { return held_; }
  void Write(T value) { held_ = std::move(value); }
  void Clear() { held_.reset(); }

 private:
  friend internal::CellAccess;
  std::optional<T> held_;
};

/// Values in no particular order, which need not fit in memory.
template <class T>
class BagState {
 public:
  bool empty() const { return held_.empty(); }
  /// Later changes do not show in the result.
  Iterable<T> Read() const { return held_.Read(); }
  void Add(T value) { held_.Add(std::move(value)); }
  void Clear() { held_ = {}; }

 private:
  friend internal::CellAccess;
  internal::Bag<T> held_;
};

template <class K, class V>
class MapState {
 public:
  bool empty() const { return held_.empty(); }
  std::optional<V> Find(const K& key) const {
    const auto found = held_.find(key);
    return found == held_.end() ? std::nullopt : std::optional<V>(found->second);
  }
  /// In the order of the keys.
  std::vector<KV<K, V>> Read() const {
    std::vector<KV<K, V>> entries;
    entries.reserve(held_.size());
    for (const auto& [key, value] : held_) entries.push_back({key, value});
    return entries;
  }
  void Put(K key, V value) { held_.insert_or_assign(std::move(key), std::move(value)); }
  void Remove(const K& key) { held_.erase(key); }
  void Clear() { held_.clear(); }

 private:
  friend internal::CellAccess;
  std::map<K, V> held_;
};

template <class T>
class SetState {
 public:
  bool empty() const { return held_.empty(); }
  bool Contains(const T& value) const { return held_.contains(value); }
  /// In order.
  std::vector<T> Read() const { return {held_.begin(), held_.end()}; }
  /// Returns whether the value is new.
  bool Add(T value) { return held_.insert(std::move(value)).second; }
  void Remove(const T& value) { held_.erase(value); }
  void Clear() { held_.clear(); }

 private:
  friend internal::CellAccess;
  std::set<T> held_;
};

/// Values in the order of their timestamps. A range runs from `begin` up to, and without, `end`.
template <class T>
class OrderedListState {
 public:
  bool empty() const { return held_.empty(); }
  std::vector<Timestamped<T>> Read(Instant begin = kMinInstant, Instant end = kMaxInstant) const {
    std::vector<Timestamped<T>> entries;
    for (auto at = held_.lower_bound(begin); at != held_.end() && at->first < end; ++at) {
      entries.push_back({at->second, at->first});
    }
    return entries;
  }
  void Add(T value, Instant timestamp) { held_.emplace(timestamp, std::move(value)); }
  void Clear(Instant begin = kMinInstant, Instant end = kMaxInstant) {
    held_.erase(held_.lower_bound(begin), held_.lower_bound(std::max(begin, end)));
  }

 private:
  friend internal::CellAccess;
  std::multimap<Instant, T> held_;
};

/// Values of type T folded by a CombineFn that needs no arguments: `CombiningState<double, Mean>`.
template <class T, class Fn>
class CombiningState {
  static auto Combiner() {
    if constexpr (requires { Fn().template For<T>(); }) {
      return Fn().template For<T>();
    } else {
      return Fn();
    }
  }

 public:
  bool empty() const { return !held_; }
  auto Read() const { return Combiner().Extract(held_ ? *held_ : Combiner().Create()); }
  void Add(const T& value) {
    if (!held_) held_ = Combiner().Create();
    Combiner().Add(*held_, value);
  }
  void Clear() { held_.reset(); }

 private:
  friend internal::CellAccess;
  std::optional<decltype(Combiner().Create())> held_;
};

}  // namespace joist
