#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joist {

enum class MetricKind { kCounter, kDistribution, kGauge };

namespace internal {

/// A name to report under. Values go to the step that is running on the calling thread, and are
/// lost on a thread of the user's own.
class Metric {
 protected:
  Metric(MetricKind kind, std::string_view name);
  void Record(std::int64_t value) const;

 private:
  std::size_t id_;
};

}  // namespace internal

// Each of these is a cheap handle that any thread may use. Make it once, not for each element.

struct Counter : private internal::Metric {
  explicit Counter(std::string_view name) : Metric(MetricKind::kCounter, name) {}
  void Add(std::int64_t amount = 1) const { Record(amount); }
};

struct Distribution : private internal::Metric {
  explicit Distribution(std::string_view name) : Metric(MetricKind::kDistribution, name) {}
  void Update(std::int64_t value) const { Record(value); }
};

struct Gauge : private internal::Metric {
  explicit Gauge(std::string_view name) : Metric(MetricKind::kGauge, name) {}
  void Set(std::int64_t value) const { Record(value); }
};

/// What one step reported under one name.
struct MetricValue {
  std::string step;
  std::string name;
  MetricKind kind = MetricKind::kCounter;
  std::int64_t value = 0;  ///< the sum; of a gauge, the latest value
  std::int64_t count = 0;
  std::int64_t min = 0;
  std::int64_t max = 0;
};

struct Metrics {
  std::vector<MetricValue> values;

  /// Over all steps whose names start with `step`. The gauges of different steps add up.
  std::optional<MetricValue> Find(std::string_view name, std::string_view step = {}) const;
  /// The value that Find gives, or 0 if nothing was reported.
  std::int64_t Total(std::string_view name, std::string_view step = {}) const;
};

}  // namespace joist
