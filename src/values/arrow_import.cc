#include "values/arrow_import.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/type.h>
#include <fmt/format.h>

#include "joist/values/conform.h"
#include "joist/values/error.h"
#include "values/arrow_bridge.h"
#include "values/arrow_scalar.h"
#include "values/row_failures.h"
#include "values/row_json.h"

namespace joist {
namespace {

using ArrowType = arrow::Type;

// Whether data of type `theirs` can be read as `ours`, which is one of Joist's.
bool SameLayout(const arrow::DataType& theirs, const arrow::DataType& ours) {
  if (theirs.id() != ours.id() || theirs.num_fields() != ours.num_fields()) return false;
  if (ours.id() == ArrowType::TIMESTAMP) {
    return static_cast<const arrow::TimestampType&>(theirs).unit() == arrow::TimeUnit::MICRO;
  }
  for (int i = 0; i < ours.num_fields(); ++i) {
    if (!SameLayout(*theirs.field(i)->type(), *ours.field(i)->type())) return false;
  }
  return ours.num_fields() > 0 || theirs.Equals(ours);
}

bool NullsAreAllowed(const arrow::ArrayData& data, const arrow::Field& ours) {
  if (!ours.nullable() && data.GetNullCount() != 0) return false;
  for (int i = 0; i < ours.type()->num_fields(); ++i) {
    if (!NullsAreAllowed(*data.child_data[i], *ours.type()->field(i))) return false;
  }
  return true;
}

std::string Spell(const arrow::Array& array, std::int64_t row) {
  return Unwrap(array.GetScalar(row))->ToString();
}

// An Arrow array of any type, read a value at a time.
class ForeignColumn {
 public:
  explicit ForeignColumn(std::shared_ptr<arrow::Array> array) : array_(std::move(array)) {
    if (array_->type_id() == ArrowType::EXTENSION) array_ = As<arrow::ExtensionArray>().storage();
    if (array_->type_id() == ArrowType::DICTIONARY) {
      children_.emplace_back(As<arrow::DictionaryArray>().dictionary());
    } else if (array_->type_id() == ArrowType::STRUCT) {
      for (const auto& member : As<arrow::StructArray>().fields()) children_.emplace_back(member);
    } else if (array_->num_fields() == 1) {
      children_.emplace_back(arrow::MakeArray(array_->data()->child_data[0]));
    }
  }

  MaybeFault Append(std::int64_t row, ColumnBuilder& out) const {
    if (array_->IsNull(row)) return AppendNull(out);
    if (array_->type_id() == ArrowType::DICTIONARY) {
      const std::int64_t index = As<arrow::DictionaryArray>().GetValueIndex(row);
      if (index < 0 || index >= children_[0].array_->length()) {
        throw Error(fmt::format("field {}: an index is outside its dictionary", out.field().name));
      }
      return children_[0].Append(index, out);
    }
    if (array_->type_id() == ArrowType::STRUCT) return AppendMembers(row, out);
    if (!children_.empty()) return AppendList(row, out);
    const Problem problem = AppendArrowScalar(*array_->data(), row, out);
    return problem == nullptr ? MaybeFault() : Fault{ExplainProblem(Spell(*array_, row), problem)};
  }

 private:
  template <class Array>
  const Array& As() const {
    return static_cast<const Array&>(*array_);
  }

  static MaybeFault AppendNull(ColumnBuilder& out) {
    if (out.field().mode == Mode::kRequired) return Fault{kMissingRequired};
    if (out.field().mode == Mode::kRepeated && !out.is_list()) return Fault{kNullElement};
    out.AppendNull();
    return std::nullopt;
  }

  MaybeFault AppendMembers(std::int64_t row, ColumnBuilder& out) const {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      if (MaybeFault fault = children_[i].Append(row, out.child(i))) {
        return std::move(*fault).Within(out.child(i).field().name);
      }
    }
    out.CloseStruct();
    return std::nullopt;
  }

  template <class List>
  std::pair<std::int64_t, std::int64_t> ItemsAs(std::int64_t row) const {
    return {As<List>().value_offset(row), As<List>().value_length(row)};
  }

  // The first item and the count.
  std::pair<std::int64_t, std::int64_t> Items(std::int64_t row) const {
    switch (array_->type_id()) {
      case ArrowType::LARGE_LIST:
        return ItemsAs<arrow::LargeListArray>(row);
      case ArrowType::FIXED_SIZE_LIST:
        return ItemsAs<arrow::FixedSizeListArray>(row);
      case ArrowType::LIST_VIEW:
        return ItemsAs<arrow::ListViewArray>(row);
      case ArrowType::LARGE_LIST_VIEW:
        return ItemsAs<arrow::LargeListViewArray>(row);
      default:
        return ItemsAs<arrow::ListArray>(row);  // a map is one too
    }
  }

  MaybeFault AppendList(std::int64_t row, ColumnBuilder& out) const {
    if (!out.is_list()) {  // the STRUCT around a list in a list
      MaybeFault fault = AppendList(row, out.child(0));
      out.CloseStruct();
      return fault;
    }
    const auto [first, count] = Items(row);
    for (std::int64_t item = first; item < first + count; ++item) {
      if (MaybeFault fault = children_[0].Append(item, out.element())) return fault;
    }
    out.CloseList();
    return std::nullopt;
  }

  std::shared_ptr<arrow::Array> array_;
  std::vector<ForeignColumn> children_;
};

// Imports the columns of one batch, each under the field asked for or else its natural one.
class BatchImporter {
 public:
  explicit BatchImporter(const arrow::RecordBatch& batch) : batch_(batch) {}

  void AddColumn(const Field& wanted) {
    const int index = static_cast<int>(columns_.size());
    const arrow::ArrayData& data = *batch_.column_data()[index];
    const auto ours = ToArrow(wanted);
    const bool same_layout = SameLayout(*data.type, *ours->type());
    Field& field = schema_.fields.emplace_back(
        same_layout ? wanted : ImportField(*batch_.schema()->field(index)));
    field.name = wanted.name;
    const bool shares = same_layout && NullsAreAllowed(data, *ours);
    columns_.push_back(shares ? Retype(data, ours->type()) : Copy(index, field));
  }

  RowBatch Finish(const SchemaPtr& wanted, Origin origin) && {
    const SchemaPtr schema = schema_ == *wanted ? wanted : Share(std::move(schema_));
    RowBatch rows(
        schema, arrow::RecordBatch::Make(ToArrow(*schema), batch_.num_rows(), std::move(columns_)),
        std::move(origin));
    if (faults_.empty()) return rows;
    const RowBatch kept = RejectRows(rows, rows, faults_);
    std::vector<FailedRow> rejected = kept.rejected();
    auto failed = rejected.begin();
    for (const auto& [row, fault] : faults_) (failed++)->failed_row.text = SpellRow(rows, row);
    return {schema, kept.arrow(), kept.origin(), std::move(rejected)};
  }

 private:
  std::shared_ptr<arrow::ArrayData> Copy(int index, const Field& field) {
    const ForeignColumn source(batch_.column(index));
    ColumnBuilder builder(field);
    for (std::int64_t row = 0; row < batch_.num_rows(); ++row) {
      if (MaybeFault fault = source.Append(row, builder)) {
        faults_.try_emplace(row, std::move(*fault).Within(field.name));
        unheld_[{row, index}] = Spell(*batch_.column(index), row);
        builder.Truncate(row);
        builder.AppendNull();
      }
    }
    return builder.Finish(ToArrow(field)->type());
  }

  // The row as JSON, with Arrow's own text for the values that were not imported.
  std::string SpellRow(const RowBatch& rows, std::int64_t row) const {
    std::string json;
    for (int i = 0; i < batch_.num_columns(); ++i) {
      AppendJsonString(rows.column(i).field().name, json += i == 0 ? '{' : ',');
      json += ':';
      if (const auto text = unheld_.find({row, i}); text != unheld_.end()) {
        AppendJsonString(text->second, json);
      } else {
        AppendJsonValue(rows.column(i), row, json);
      }
    }
    return json + '}';
  }

  const arrow::RecordBatch& batch_;
  Schema schema_;
  arrow::ArrayDataVector columns_;
  RowFaults faults_;
  std::map<std::pair<std::int64_t, int>, std::string> unheld_;  // by row and column
};

}  // namespace

RowBatch ImportBatch(const arrow::RecordBatch& batch, const SchemaPtr& schema, Origin origin) {
  if (batch.num_columns() != std::ssize(schema->fields)) {
    throw Error(fmt::format("an Arrow batch has {} columns where its schema has {}",
                            batch.num_columns(), schema->fields.size()));
  }
  BatchImporter importer(batch);
  for (const Field& field : schema->fields) importer.AddColumn(field);
  return Conform(std::move(importer).Finish(schema, std::move(origin)), schema,
                 OtherColumns::kRefuse);
}

}  // namespace joist
