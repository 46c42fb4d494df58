#include "yaml/steps/windows.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {

void AddWindowInto(Registry& registry) {
  registry.Add({
      .name = "WindowInto",
      .summary = "Puts rows into windows by their timestamps.",
      .keys = {{"windowing", KeyType::kAny,
                "The [windowing](#windowing), unless it stands beside `config`.", true}},
      .expand =
          [](const Application& use) {
            return Outputs{ApplyWindowing(use.input(), use.config.Require("windowing"))};
          },
      .takes_any_schema = true,
  });
}

}  // namespace joist::yaml
