#include "joist/model/pipeline.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "joist/model/pcollection.h"
#include "model/job_info.h"

namespace joist {

using internal::Collection;
using internal::Step;

bool internal::Graph::is_streaming() const {
  return !std::ranges::all_of(collections, &Collection::bounded);
}

Pipeline::Pipeline(Options options)
    : options_(std::move(options)), job_(std::make_unique<internal::JobInfo>()) {}
Pipeline::~Pipeline() = default;

void Pipeline::OnExit(std::function<void()> cleanup) { cleanups_.push_back(std::move(cleanup)); }

bool Pipeline::resumes() const { return job_->resumes; }
const std::string& Pipeline::job_name() const { return job_->name; }

std::string Pipeline::NameKeptPlan(std::string_view name) {
  return UniqueName((scope_.empty() ? "" : scope_ + "/") + std::string(name), job_->plan_names);
}

std::string_view Pipeline::KeepPlan(const std::string& key, void (*append_shape)(std::string&),
                                    const std::function<void(Encoder&)>& compute) {
  std::string shape;
  append_shape(shape);
  auto kept = job_->kept_plans.find(key);
  if (kept == job_->kept_plans.end()) {
    Encoder out;
    compute(out);
    kept = job_->kept_plans.emplace(key, internal::KeptPlan{shape, std::string(out.view())}).first;
  }
  if (kept->second.shape != shape) {
    throw UsageError("cannot resume: the plan " + key + " was " + kept->second.shape +
                     " and is now " + shape + "; --fresh starts a new job");
  }
  return kept->second.encoded;
}

void Pipeline::Uses(Resource resource) {
  if (std::ranges::find(resources_, resource) == resources_.end()) {
    resources_.push_back(std::move(resource));
  }
}

void Pipeline::OnBuilt(std::function<void(internal::Graph&)> finish) {
  finishers_.emplace_back([this, scope = scope_, finish = std::move(finish)] {
    scope_ = scope;
    finish(graph_);
    scope_.clear();
  });
}

std::string Pipeline::UniqueName(const std::string& name, std::set<std::string>& taken) {
  std::string unique = name;
  for (int count = 2; !taken.insert(unique).second; ++count) {
    unique = name + "#" + std::to_string(count);
  }
  return unique;
}

Pipeline::Scope::Scope(Pipeline& pipeline, std::string_view name)
    : pipeline_(pipeline), outer_(pipeline.scope_) {
  pipeline.scope_ =
      UniqueName((outer_.empty() ? "" : outer_ + "/") + std::string(name), pipeline.scope_names_);
}

Pipeline::Scope::~Scope() { pipeline_.scope_ = std::move(outer_); }

Step& Pipeline::AddStep(Step step) {
  if (has_run_) {
    throw UsageError(
        "a transform was applied once the pipeline had started. Apply every transform before Run, "
        "and none inside a DoFn: emit its elements, and apply the transform to that output");
  }
  const auto is_ours = [&](const Step* other) {
    return other->index < graph_.steps.size() && other == &graph_.steps[other->index];
  };
  if (!std::ranges::all_of(step.inputs, is_ours, &Collection::producer) ||
      !std::ranges::all_of(step.side_inputs, is_ours)) {
    Refuse("its inputs belong to different pipelines");
  }
  step.index = graph_.steps.size();
  step.name = UniqueName(scope_, step_names_);
  Step& added = graph_.steps.emplace_back(std::move(step));
  for (Collection* input : added.inputs) input->consumers.push_back(&added);
  return added;
}

Collection& Pipeline::AddOutput(Step& step, std::unique_ptr<const internal::AnyBatch> prototype) {
  Collection& output = graph_.collections.emplace_back();
  output.prototype = std::move(prototype);
  output.producer = &step;
  if (!step.inputs.empty()) {
    output.windowing = step.inputs.front()->windowing;
    output.grouped = step.inputs.front()->grouped;
  }
  output.bounded = std::ranges::all_of(step.inputs, &Collection::bounded);
  step.outputs.push_back(&output);
  return output;
}

void Pipeline::Refuse(std::string_view reason) const {
  has_refused_ = true;
  throw UsageError(scope_ + ": " + std::string(reason));
}

std::string internal::ShortName(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  std::string name;
  int depth = 0;
  for (const char c : std::string_view(demangled ? demangled.get() : type.name())) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) c == ':' ? name.clear() : name.push_back(c);
    if (c == '>' || c == ')') --depth;
  }
  return name;
}

}  // namespace joist
