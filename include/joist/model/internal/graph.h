#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "joist/model/internal/operator.h"
#include "joist/model/planned.h"
#include "joist/model/windowing.h"
#include "joist/values/row_demand.h"

// A pipeline as runners see it. Steps are listed so that each comes after those it reads from.
namespace joist::internal {

struct Step;
class Grouper;
class KeyCoder;
class UserState;
class ViewMaker;

struct Collection {
  /// An empty batch, which stands for the element type and its coder.
  std::unique_ptr<const AnyBatch> prototype;
  const Step* producer = nullptr;
  /// A step is listed once for each time it reads the collection.
  std::vector<const Step*> consumers;
  Windowing windowing;
  /// Whether it comes from a grouping under this windowing. If so, its windows merge no more.
  bool grouped = false;
  bool bounded = true;

  // Of a collection of rows.
  Planned<SchemaPtr> schema = SchemaPtr();
  std::vector<std::function<RowDemand()>> demands;
};

/// What a TestStream does next. Exactly one member is set.
struct ScriptedEvent {
  std::shared_ptr<AnyBatch> elements;
  std::optional<Instant> watermark;
  std::optional<Duration> processing_time;
};

struct Step {
  enum class Kind {
    kImpulse,
    kParDo,
    kSplittableParDo,  ///< processes elements that are already paired with restrictions
    kStatefulParDo,
    kGroupByKey,
    kFlatten,
    kWindowInto,
    kReshuffle,
    kView,  ///< keeps the latest pane of each window, for side inputs
    kTestStream,
  };

  Kind kind = Kind::kParDo;
  std::vector<Collection*> inputs;
  std::vector<const Step*> side_inputs;  ///< each a kView

  OperatorFactory make_operator;           ///< of a ParDo or WindowInto
  std::shared_ptr<const KeyCoder> keys;    ///< of a GroupByKey or stateful ParDo
  std::shared_ptr<const Grouper> grouper;  ///< of a GroupByKey
  std::shared_ptr<const ViewMaker> view;   ///< of a View
  std::vector<ScriptedEvent> script;       ///< of a TestStream

  /// Whether it may see only input that a retry or restart would repeat.
  bool stable_input = false;
  /// Whether it can call Bundle::AfterCommit.
  bool finalizes = false;
  /// Of a splittable ParDo: whether its DoFn is unbounded, so that a drain drops its work.
  bool is_endless = false;
  /// Of a stateful ParDo.
  std::unique_ptr<UserState> (*new_state)() = nullptr;
  /// Of a splittable ParDo that leaves cutting to the runner: halves each item of its input.
  std::unique_ptr<AnyBatch> (*halve_work)(AnyBatch& work) = nullptr;

  // Set when the step is added.
  std::size_t index = 0;
  std::string name;  ///< unique, with those of its composites before it: `Count/GroupByKey`
  std::vector<Collection*> outputs;
};

struct Graph {
  std::deque<Step> steps;
  std::deque<Collection> collections;

  /// Whether any collection is unbounded.
  bool is_streaming() const;
};

}  // namespace joist::internal
