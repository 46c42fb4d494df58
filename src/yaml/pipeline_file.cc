#include "yaml/pipeline_file.h"

#include "yaml/wiring.h"

namespace joist::yaml {
namespace {

// By itself, so that a fault is known to be this option's.
void CheckOption(const Spec::Entry& option, const std::function<void(Options&)>& declare) {
  option.key.Blame([&] {
    Options alone;
    alone.Set(option.key.Text(), option.value.Text());
    declare(alone);
    alone.Validate();
  });
}

}  // namespace

void BuildPipeline(const std::string& path, Pipeline& pipeline,
                   const std::function<void(Options&)>& declare) {
  const Spec file = Spec::Load(path);
  file.AllowKeys({"pipeline", "options"});
  if (const Spec* options = file.Find("options")) {
    for (const Spec::Entry& option : options->Entries()) {
      CheckOption(option, declare);
      pipeline.options().SetDefault(option.key.Text(), option.value.Text());
    }
    declare(pipeline.options());
  }
  Wire(file.Require("pipeline"), pipeline);
}

}  // namespace joist::yaml
