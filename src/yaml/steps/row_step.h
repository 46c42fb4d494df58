#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "joist/yaml/transform.h"
#include "yaml/expressions/faults.h"

// The step beneath every transform that works row by row. Unlike a DoFn it takes a batch whole,
// however its timestamps and windows vary, and it has the error output.
namespace joist::yaml {

/// What a RowFunction has for one batch.
class RowContext {
 public:
  RowContext(const RowBatch& rows, bool handles_errors) : faults(rows, handles_errors) {}
  virtual ~RowContext() = default;

  /// The window is meaningful only if the step needs windows.
  virtual Stamp StampOf(std::int64_t row) const = 0;

  /// `origins` has the input's row for each of `rows`, whose stamp it takes. A step that needs
  /// windows may give a timestamp for each row of the input.
  virtual void Emit(std::size_t output, RowBatch rows, std::span<const std::uint32_t> origins,
                    std::span<const Instant> timestamps = {}) = 0;

  /// Of rows that line up with the input's, emits the chosen ones.
  void EmitSome(std::size_t output, const RowBatch& rows, std::span<const std::uint32_t> chosen,
                std::span<const Instant> timestamps = {});
  /// Of rows that line up with the input's, emits those without a fault.
  void EmitSound(const RowBatch& rows, std::span<const Instant> timestamps = {});

  /// These rows go to the error output when the function returns.
  Faults faults;
};

/// The rejected rows of a batch pass it by.
using RowFunction = std::function<void(const RowBatch&, RowContext&)>;

struct RowStep {
  /// Of every output but the errors. It makes every check of the input's fields.
  std::function<SchemaPtr(const SchemaPtr& input)> schema;
  /// Called for each thread.
  std::function<RowFunction(const SchemaPtr& input, const SchemaPtr& output)> make;
  /// What the input must give, for what an output's consumers want.
  std::function<RowDemand(const RowDemand& downstream)> demand;
  bool handles_errors = false;
  bool needs_windows = false;
  /// The names of its outputs. With none, it has a main one.
  std::vector<std::string> tags;
};

Outputs ApplyRowStep(const Rows& input, const RowStep& step);

}  // namespace joist::yaml
