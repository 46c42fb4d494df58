#include "yaml/pipeline_file.h"

#include "yaml/wiring.h"

namespace joist::yaml {

void BuildPipeline(const std::string& path, Pipeline& pipeline) {
  const Spec file = Spec::Load(path);
  file.AllowKeys({"pipeline", "options"});
  if (const Spec* options = file.Find("options")) {
    for (const auto& [name, value] : options->Entries()) {
      pipeline.options().SetDefault(name.Text(), value.Text());
    }
  }
  Wire(file.Require("pipeline"), pipeline);
}

}  // namespace joist::yaml
