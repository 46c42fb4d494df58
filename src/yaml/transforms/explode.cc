#include <fmt/format.h>

#include <algorithm>

#include "yaml/columns.h"
#include "yaml/steps/demands.h"
#include "yaml/steps/row_step.h"
#include "yaml/transforms/standard.h"

namespace joist::yaml {
namespace {

/// Makes the rows of one batch, and passes them on in pieces, since there may be very many.
class Explosion {
 public:
  Explosion(std::span<const std::size_t> exploded, const SchemaPtr& output, const RowBatch& rows,
            RowContext& context)
      : exploded_(exploded),
        rows_(rows),
        context_(context),
        out_(output),
        items_(rows.columns().size()) {}

  void CrossProduct(std::uint32_t row, std::size_t from = 0) {
    if (from == exploded_.size()) return Append(row);
    for (auto [item, end] = rows_.column(exploded_[from]).Bounds(row); item < end; ++item) {
      items_[exploded_[from]] = item;
      CrossProduct(row, from + 1);
    }
  }

  void Zip(std::uint32_t row) {
    for (std::int32_t position = 0;; ++position) {
      bool has_any = false;
      for (const std::size_t index : exploded_) {
        const auto [begin, end] = rows_.column(index).Bounds(row);
        items_[index] = position < end - begin ? begin + position : kNoItem;
        has_any = has_any || items_[index] != kNoItem;
      }
      if (!has_any) return;
      Append(row);
    }
  }

  void Flush() {
    Origin origin = rows_.origin();
    if (origin.describe) {
      const std::vector<std::uint32_t> before = std::exchange(origin.positions, origins_);
      for (std::uint32_t& at : origin.positions) at = before.empty() ? at : before[at];
    }
    context_.Emit(0, out_.Finish(std::move(origin)), origins_);
    origins_.clear();
  }

 private:
  static constexpr std::int32_t kNoItem = -1;

  void Append(std::uint32_t row) {
    constexpr std::size_t kPieceBytes = 1 << 20;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (!items_[i]) {
        out_.column(i).AppendFrom(rows_.column(i), row);
      } else if (items_[i] == kNoItem) {
        out_.column(i).AppendNull();
      } else {
        out_.column(i).AppendFrom(rows_.column(i).element(), *items_[i]);
      }
    }
    out_.KeepRows();
    origins_.push_back(row);
    if (out_.bytes() >= kPieceBytes) Flush();
  }

  std::span<const std::size_t> exploded_;
  const RowBatch& rows_;
  RowContext& context_;
  RowBatchBuilder out_;
  std::vector<std::optional<std::int32_t>> items_;  // of each column that is exploded
  std::vector<std::uint32_t> origins_;
};

std::vector<std::size_t> FindArrays(const Schema& input, const Spec& names) {
  std::vector<std::size_t> columns;
  for (const Spec& name : names.OneOrMore()) {
    const std::size_t index = RequireField(input, name.Text(), name);
    if (input.fields[index].mode != Mode::kRepeated) {
      name.Fail(fmt::format("field {} is {}, not an ARRAY", name.Text(),
                            DescribeType(input.fields[index])));
    }
    if (std::ranges::count(columns, index) > 0) name.Fail("this field is given twice");
    columns.push_back(index);
  }
  return columns;
}

/// Items are only passed on, so the type that is wanted of them is wanted of their array.
RowDemand DemandBeforeExploding(const std::vector<std::string>& arrays,
                                const RowDemand& downstream) {
  RowDemand demand = DemandBeforeChoosing(downstream, {});
  if (demand.only) demand.only->insert(demand.only->end(), arrays.begin(), arrays.end());
  if (!demand.schema) return demand;
  Schema hints = *demand.schema;
  for (Field& field : hints.fields) {
    if (IsAmong(arrays, field.name)) field.mode = Mode::kRepeated;
  }
  demand.schema = Share(std::move(hints));
  return demand;
}

Outputs ExpandExplode(const Application& use) {
  const Spec names = use.config.Require("fields");
  const bool crosses = names.OneOrMore().size() <= 1 || use.config.Require("cross_product").Bool();
  const auto schema = [names](const SchemaPtr& input) {
    Schema output = *input;
    for (const std::size_t index : FindArrays(*input, names))
      output.fields[index].mode = Mode::kNullable;
    return Share(std::move(output));
  };
  const auto make = [=](const SchemaPtr& input, const SchemaPtr& output) {
    return [=, exploded = FindArrays(*input, names)](const RowBatch& rows, RowContext& context) {
      Explosion explosion(exploded, output, rows, context);
      for (std::uint32_t row = 0; row < rows.size(); ++row) {
        crosses ? explosion.CrossProduct(row) : explosion.Zip(row);
      }
      explosion.Flush();
    };
  };
  const auto demand = std::bind_front(DemandBeforeExploding, names.Texts());
  return ApplyRowStep(use.input(), {schema, make, demand, use.handles_errors()});
}

}  // namespace

void AddExplode(Registry& registry) {
  registry.Add({
      .name = "Explode",
      .summary = "Makes a row for each item of an array, and so none for an empty one.",
      .keys = {{"fields", KeyType::kTexts, "The arrays.", true},
               {"cross_product", KeyType::kBool,
                "Required for several arrays: true for every combination, and false to pair items "
                "by position, with NULL past an array's end."},
               ErrorHandlingKey()},
      .expand = ExpandExplode,
  });
}

}  // namespace joist::yaml
