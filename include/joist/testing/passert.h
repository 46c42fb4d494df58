#pragma once

#include <functional>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "joist/model/elementwise.h"
#include "joist/testing/show.h"

namespace joist {
namespace internal {

/// An element with its type erased, so that one set of steps checks every type.
struct Observation {
  std::string encoded;
  Window window;
  Pane pane;
};

class AssertionBase {
 protected:
  using Check = std::function<void(const std::vector<std::string>& encoded)>;
  using Shower = std::string (*)(std::string_view encoded);

  AssertionBase(PCollection<Observation> observed, std::source_location location)
      : observed_(observed), location_(location) {}

  /// Calls `check` once, when the collection is complete, with the elements in scope.
  void AddCheck(Check check) const;
  void AddEqualityCheck(std::vector<std::string> expected, Shower show) const;

  PCollection<Observation> observed_;
  std::source_location location_;
  std::optional<Window> window_;
  std::function<bool(const Pane&)> takes_pane_;
};

inline constexpr std::string_view kObserveStep = "PAssert.That";
inline constexpr std::string_view kCheckStep = "PAssert.Check";
inline constexpr std::string_view kPassedCounter = "assertions_passed";

/// `arguments`, over those in the variable JOIST_TEST_OPTIONS, over `--checking`.
Options TestOptions(const std::vector<std::string>& arguments);
/// Throws Error for a PAssert that was left without a check, or whose check did not run.
void RequireAssertionsRan(const Graph& graph, const Metrics& metrics);

}  // namespace internal

/// An assertion on the elements of a collection, in all windows and panes unless it is narrowed.
/// It is a part of the pipeline, so it holds on any runner, and fails the run if it is false.
///
///     PAssert(sums).InOnTimePane(window).ContainsInAnyOrder({{"a", 3}});
template <class T>
class [[nodiscard]] PAssert : private internal::AssertionBase {
 public:
  explicit PAssert(PCollection<T> actual,
                   std::source_location location = std::source_location::current())
      : AssertionBase(actual | Named(std::string(internal::kObserveStep), Map(&Observe)),
                      location) {}

  PAssert InWindow(const Window& window) const { return In(window, nullptr); }
  PAssert InEarlyPanes(const Window& window) const { return In(window, Timed<Timing::kEarly>); }
  PAssert InOnTimePane(const Window& window) const { return In(window, Timed<Timing::kOnTime>); }
  PAssert InLatePanes(const Window& window) const { return In(window, Timed<Timing::kLate>); }
  PAssert InFinalPane(const Window& window) const {
    return In(window, [](const Pane& pane) { return pane.is_last; });
  }
  PAssert InPane(const Window& window, std::int64_t index) const {
    return In(window, [index](const Pane& pane) { return pane.index == index; });
  }

  /// Elements are equal if their coder writes the same bytes, so they need no operator==.
  void ContainsInAnyOrder(const std::vector<T>& expected) const {
    static_assert(Groupable<T>, "joist: use Satisfies for elements with unordered containers");
    std::vector<std::string> encoded;
    encoded.reserve(expected.size());
    for (const T& value : expected) encoded.push_back(Observe(value, {}, {}).encoded);
    AddEqualityCheck(std::move(encoded),
                     [](std::string_view bytes) { return internal::Show(Decoded(bytes)); });
  }

  void IsEmpty() const { ContainsInAnyOrder({}); }

  /// `holds` gets all of the elements, in no particular order.
  void Satisfies(std::function<bool(const std::vector<T>&)> holds) const {
    AddCheck([holds = std::move(holds)](const std::vector<std::string>& encoded) {
      std::vector<T> values;
      values.reserve(encoded.size());
      for (const std::string& bytes : encoded) values.push_back(Decoded(bytes));
      if (!holds(values))
        throw Error("it does not hold for " + internal::Show(values).substr(0, 2000));
    });
  }

 private:
  static internal::Observation Observe(const T& value, Window window, Pane pane) {
    Encoder out;
    Encode(value, out);
    return {std::string(out.view()), window, pane};
  }

  static T Decoded(std::string_view bytes) {
    Decoder in(bytes);
    return Decode<T>(in);
  }

  template <Timing kTiming>
  static bool Timed(const Pane& pane) {
    return pane.timing == kTiming;
  }

  PAssert In(const Window& window, const std::function<bool(const Pane&)>& takes_pane) const {
    PAssert narrowed = *this;
    narrowed.window_ = window;
    narrowed.takes_pane_ = takes_pane;
    return narrowed;
  }
};

}  // namespace joist
