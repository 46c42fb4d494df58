#pragma once

#include <functional>
#include <string>

#include "joist/model/pipeline.h"

namespace joist::yaml {

/// Adds to `pipeline` what a Beam YAML file describes. The file's `options:` apply where the
/// pipeline's own flags do not say otherwise. Throws UsageError, with file, line and column; so
/// does Pipeline::Run, before any row flows, for a field or type that the data does not have.
/// `declare` declares every option that the file may set.
void BuildPipeline(const std::string& path, Pipeline& pipeline,
                   const std::function<void(Options&)>& declare);

}  // namespace joist::yaml
