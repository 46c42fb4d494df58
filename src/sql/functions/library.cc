#include "sql/functions/library.h"

#include <map>

namespace joist::sql {

std::span<const Overload> FindOverloads(std::string_view name) {
  static const auto kByName = [] {
    std::map<std::string, Overloads, std::less<>> by_name;
    for (const auto table :
         {Operators, Aggregates, MathFunctions, StringFunctions, TimeFunctions, Casts}) {
      for (const Overload& overload : table()) by_name[overload.name].push_back(overload);
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  if (found == kByName.end()) return {};
  return found->second;
}

}  // namespace joist::sql
