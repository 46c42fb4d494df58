#include "joist/values/suggest.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace joist {
namespace {

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool differ = absl::ascii_tolower(letter) != absl::ascii_tolower(b[j]);
      const std::size_t best = std::min({diagonal + (differ ? 1 : 0), row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string DidYouMean(std::string_view given, std::span<const std::string> known) {
  std::size_t least = std::max<std::size_t>(given.size() / 3, given.size() > 3 ? 2 : 1) + 1;
  std::string suggestion;
  for (const std::string& name : known) {
    if (given.size() > name.size() * 2 + 2) continue;
    if (const std::size_t distance = EditDistance(given, name); distance < least) {
      least = distance;
      suggestion = "; did you mean " + name + "?";
    }
  }
  return suggestion;
}

}  // namespace joist
