#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "joist/model/rows.h"
#include "yaml/spec.h"

namespace joist::yaml {

/// Every collection in a YAML pipeline is of rows, and has a planned schema.
using Rows = PCollection<Row>;

struct Outputs {
  std::optional<Rows> main;
  std::map<std::string, Rows> tagged;  ///< read as `Name.tag`
};

/// One use of a transform. `config` has only its keys, and does not outlive the call.
struct Application {
  Pipeline& pipeline;
  const Spec& config;
  std::vector<Rows> inputs;

  const Rows& input() const { return inputs.front(); }
};

struct TransformType {
  enum class Inputs { kNone, kOne, kSeveral };

  std::string name;
  Inputs inputs;  ///< for kOne, several are flattened first
  std::vector<std::string> keys;
  Outputs (*expand)(const Application&);
};

/// Throws SpecError for a name that is not in the table.
const TransformType& FindTransformType(const Spec& name);

Outputs ExpandCombine(const Application& use);
Outputs ExpandCreate(const Application& use);
Outputs ExpandFilter(const Application& use);
Outputs ExpandFlatten(const Application& use);
Outputs ExpandLogForTesting(const Application& use);
Outputs ExpandMapToFields(const Application& use);
Outputs ExpandReadFromBigQuery(const Application& use);
Outputs ExpandReadFromCsv(const Application& use);
Outputs ExpandReadFromJson(const Application& use);
Outputs ExpandReadFromParquet(const Application& use);
Outputs ExpandReadFromText(const Application& use);
Outputs ExpandWriteToBigQuery(const Application& use);
Outputs ExpandWriteToCsv(const Application& use);
Outputs ExpandWriteToJson(const Application& use);
Outputs ExpandWriteToParquet(const Application& use);
Outputs ExpandWriteToText(const Application& use);

}  // namespace joist::yaml
