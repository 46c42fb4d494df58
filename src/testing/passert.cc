#include "joist/testing/passert.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "joist/model/basics.h"
#include "joist/model/group_by_key.h"

namespace joist::internal {
namespace {

constexpr std::size_t kMostShown = 20;

/// One window for everything, which closes as the input ends. It is not the global window, in
/// which a grouping of unbounded input is refused.
class AllOfTime final : public WindowFn {
  static constexpr Window kWindow{kMinInstant + Duration(1)};

  std::string Describe() const override { return "AllOfTime"; }
  void Assign(Instant /*timestamp*/, std::vector<Window>& windows) const override {
    windows.push_back(kWindow);
  }
};

/// Those of `all` that are not in `others`, both sorted, with repeats counted.
std::string ShowDifference(const std::vector<std::string>& all,
                           const std::vector<std::string>& others,
                           std::string (*show)(std::string_view)) {
  std::vector<std::string> rest;
  std::ranges::set_difference(all, others, std::back_inserter(rest));
  std::string text;
  for (std::size_t i = 0; i < std::min(rest.size(), kMostShown); ++i) {
    text += (i == 0 ? "" : ", ") + show(rest[i]);
  }
  if (rest.size() > kMostShown) text += fmt::format(" and {} more", rest.size() - kMostShown);
  return rest.empty() ? "nothing" : text;
}

}  // namespace

std::string ShowNumber(double number) { return fmt::to_string(number); }
std::string ShowText(std::string_view text) { return fmt::format("{:?}", text); }

void AssertionBase::AddCheck(Check check) const {
  using Item = KV<Unit, std::optional<std::string>>;
  Pipeline& pipeline = observed_.pipeline();
  const Pipeline::Scope scope(pipeline, "PAssert");
  const WindowInto all_of_time(std::make_shared<AllOfTime>());

  const auto in_scope = observed_ | FlatMap([window = window_, takes_pane = takes_pane_](
                                                Observation&& seen, Output<Item>& out) {
                          if (window.value_or(seen.window) != seen.window) return;
                          if (!takes_pane || takes_pane(seen.pane))
                            out.Emit({{}, std::move(seen.encoded)});
                        });
  // With this one more element, the check also runs on an empty collection.
  const auto marker = pipeline | Impulse() | Map([](Unit) { return Item(); });

  const auto run = [check = std::move(check),
                    location = location_](const KV<Unit, Iterable<Item::Value>>& all) {
    std::vector<std::string> encoded;
    for (const Item::Value& bytes : all.value) {
      if (bytes) encoded.push_back(*bytes);
    }
    try {
      check(encoded);
    } catch (const std::exception& error) {
      throw Error(fmt::format("{}:{}: assertion failed: {}", location.file_name(), location.line(),
                              error.what()));
    }
    Counter(kPassedCounter).Add();
    return Unit();
  };
  Flatten(in_scope | all_of_time, marker | all_of_time) | GroupByKey() |
      Named(std::string(kCheckStep), Map(run));
}

void AssertionBase::AddEqualityCheck(std::vector<std::string> expected, Shower show) const {
  std::ranges::sort(expected);
  AddCheck([expected = std::move(expected), show](std::vector<std::string> actual) {
    std::ranges::sort(actual);
    if (actual == expected) return;
    throw Error(fmt::format("missing {}; unexpected {}", ShowDifference(expected, actual, show),
                            ShowDifference(actual, expected, show)));
  });
}

}  // namespace joist::internal
