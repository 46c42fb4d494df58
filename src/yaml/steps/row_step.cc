#include "yaml/steps/row_step.h"

#include <algorithm>
#include <numeric>

#include "model/run_profile.h"
#include "values/row_json.h"

namespace joist::yaml {
namespace {

using internal::Batch;
using internal::StepContext;

/// Beam's shape of an error. Its `stack` says where the row and the expression are.
SchemaPtr ErrorSchemaFor(const SchemaPtr& input) {
  return Share(
      {{{.name = "element", .type = Type::kStruct, .fields = input->fields}, {"msg"}, {"stack"}}});
}

class BatchContext final : public RowContext {
 public:
  BatchContext(const RowBatch& rows, bool handles_errors, StepContext& step,
               const internal::Stamps& stamps, std::size_t first)
      : RowContext(rows, handles_errors), step_(step), stamps_(stamps), first_(first) {}

  Stamp StampOf(std::int64_t row) const override { return stamps_[first_ + row]; }

  void Emit(std::size_t output, RowBatch rows, std::span<const std::uint32_t> origins,
            std::span<const Instant> timestamps = {}) override {
    Batch<Row> out;
    out.Add(std::move(rows));
    if (out.empty()) return;
    out.stamps.Fill(stamps_[0]);
    out.stamps.assigner = origins.empty() ? nullptr : stamps_.assigner;
    if (stamps_.vary() || !timestamps.empty()) {
      for (std::size_t i = 0; i < origins.size(); ++i) {
        Stamp stamp = StampOf(origins[i]);
        if (!timestamps.empty()) stamp.timestamp = timestamps[origins[i]];
        out.stamps.Append(i, stamp);
      }
    }
    step_.output(output).Receive(out);
  }

 private:
  StepContext& step_;
  const internal::Stamps& stamps_;
  std::size_t first_;
};

class RowOperator final : public internal::Operator {
 public:
  RowOperator(StepContext& context, const RowStep& step, const SchemaPtr& input, SchemaPtr output)
      : context_(context),
        step_(step),
        output_(std::move(output)),
        function_(step.make(input, output_)) {
    if (step.handles_errors) errors_.emplace(ErrorSchemaFor(input));
  }

  void Receive(internal::AnyBatch& batch) override {
    if (step_.needs_windows) batch.AssignWindows();
    std::size_t first = 0;
    for (const RowBatch& part : static_cast<Batch<Row>&>(batch).parts()) {
      const RowBatch rows =
          part.rejected().empty() ? part : RowBatch(part.schema(), part.arrow(), part.origin());
      BatchContext context(rows, step_.handles_errors, context_, batch.stamps, first);
      if (!part.rejected().empty()) {
        RowBatchBuilder none(output_ ? output_ : part.schema());
        context.Emit(0, none.Finish({}, part.rejected()), {});
      }
      if (rows.size() > 0) function_(rows, context);
      if (!context.faults.by_row().empty()) EmitErrors(rows, context);
      first += rows.size();
    }
  }

 private:
  void EmitErrors(const RowBatch& rows, BatchContext& context) {
    std::vector<std::uint32_t> origins;
    for (const auto& [row, fault] : context.faults.by_row()) {
      ColumnBuilder& element = errors_->column(0);
      for (std::size_t i = 0; i < rows.columns().size(); ++i) {
        element.child(i).AppendFrom(rows.column(i), row);
      }
      element.CloseStruct();
      const std::optional<std::string> source = rows.SourceOf(row);
      errors_->column(1).AppendText(fault.message);
      errors_->column(2).AppendText((source ? *source + ", at " : "at ") + fault.position);
      errors_->KeepRows();
      origins.push_back(row);
      if (internal::WantsFailureSamples()) {
        internal::SampleFailure(FailRow(rows, row, "", fault.message));
      }
    }
    failed_.Add(std::ssize(origins));
    context.Emit(std::max<std::size_t>(step_.tags.size(), 1), errors_->Finish(), origins);
  }

  StepContext& context_;
  const RowStep& step_;
  SchemaPtr output_;
  RowFunction function_;
  std::optional<RowBatchBuilder> errors_;
  Counter failed_{"rows_failed"};
};

}  // namespace

void RowContext::EmitSome(std::size_t output, const RowBatch& rows,
                          std::span<const std::uint32_t> chosen,
                          std::span<const Instant> timestamps) {
  if (chosen.empty()) return;
  Emit(output, std::ssize(chosen) == rows.size() ? rows : rows.Take(chosen), chosen, timestamps);
}

void RowContext::EmitSound(const RowBatch& rows, std::span<const Instant> timestamps) {
  std::vector<std::uint32_t> sound(rows.size());
  std::iota(sound.begin(), sound.end(), 0);
  if (!faults.by_row().empty()) {
    std::erase_if(sound, [this](std::uint32_t row) { return faults.Has(row); });
  }
  EmitSome(0, rows, sound, timestamps);
}

Outputs ApplyRowStep(const Rows& input, const RowStep& step) {
  Pipeline& pipeline = input.pipeline();
  const auto schema = pipeline.Derive([input, find = step.schema] { return find(input.schema()); });
  internal::Step& added = internal::AddParDoStep(
      input, internal::Step::Kind::kParDo, {}, [step, input, schema](StepContext& context) {
        return std::make_unique<RowOperator>(context, step, input.schema(), *schema);
      });
  const auto wants = std::make_shared<internal::Collection>();  // to merge them into one demand
  input.AddDemand([wants] { return MergedDemand(*wants); });
  const auto add_output = [&] {
    const Rows output = internal::AddOutput<Row>(pipeline, added).SetSchema(schema);
    wants->demands.emplace_back([output, demand = step.demand] { return demand(output.demand()); });
    return output;
  };
  Outputs outputs;
  if (step.tags.empty()) outputs.main = add_output();
  for (const std::string& tag : step.tags) outputs.tagged.emplace(tag, add_output());
  if (step.handles_errors) {
    const Rows errors = internal::AddOutput<Row>(pipeline, added);
    outputs.errors =
        errors.SetSchema(pipeline.Derive([input] { return ErrorSchemaFor(input.schema()); }));
    wants->demands.emplace_back([errors] {
      return RowDemand{.takes_rejected = true,
                       .ignores_timestamps = errors.demand().ignores_timestamps};
    });
  }
  return outputs;
}

}  // namespace joist::yaml
