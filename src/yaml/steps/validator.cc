#include "yaml/steps/validator.h"

#include <fmt/format.h>

#include <algorithm>

#include "values/scalar_text.h"
#include "yaml/columns.h"
#include "yaml/expressions/cells.h"
#include "yaml/steps/demands.h"
#include "yaml/steps/json_schema.h"
#include "yaml/steps/row_step.h"

namespace joist::yaml {
namespace {

bool IsDecimalType(Type type) { return type == Type::kNumeric || type == Type::kBigNumeric; }

python::Value AsJsonValue(const ColumnView& column, std::int64_t row, python::Arena& arena);

python::Value AsJsonObject(std::span<const ColumnView> columns, std::int64_t row,
                           python::Arena& arena) {
  std::vector<python::Value> items;
  for (const ColumnView& column : columns) {
    const python::Value value =
        column.IsNull(row) ? python::Value() : AsJsonValue(column, row, arena);
    if (value.kind != python::Kind::kNone) {
      items.insert(items.end(), {python::Value::Str(column.field().name), value});
    }
  }
  return arena.NewItems(python::Kind::kDict, items);
}

// Decimals are numbers, and the other types that JSON lacks are their text.
python::Value AsJsonValue(const ColumnView& column, std::int64_t row, python::Arena& arena) {
  if (column.is_list()) {
    auto [item, end] = column.Bounds(row);
    const std::span<python::Value> items = arena.NewValues(end - item);
    for (python::Value& value : items) value = AsJsonValue(column.element(), item++, arena);
    return python::Value::Of(python::Kind::kList, items);
  }
  if (!column.children().empty()) return AsJsonObject(column.children(), row, arena);
  const python::Value value = LoadValue(column, row, arena);
  if (value.kind != python::Kind::kCell) return value;
  std::string text;
  FormatValue(column, row, text);
  double number = 0;
  const bool is_number = IsDecimalType(column.field().type) && ParseText(text, number) == nullptr;
  return is_number ? python::Value::Float(number) : arena.NewStr(text);
}

std::vector<std::string> JsonTypesOf(const Field& field) {
  if (field.mode == Mode::kRepeated) return {"array"};
  if (!field.fields.empty()) return {"object"};
  if (field.type == Type::kBool) return {"boolean"};
  if (field.type == Type::kInt64 || field.type == Type::kFloat64 || IsDecimalType(field.type)) {
    return {"number", "integer"};
  }
  return {"string", "bytes"};
}

/// Refuses a schema that no row with a value could meet.
void CheckCanMeet(Field field, const Spec& schema) {
  if (schema.kind() != Spec::Kind::kMap || field.type == Type::kJson) return;
  if (const Spec* type = schema.Find("type"); type != nullptr &&
                                              type->kind() == Spec::Kind::kScalar &&
                                              !IsAmong(JsonTypesOf(field), type->Text())) {
    type->Fail(fmt::format("field {} is {}, which is never of this type", field.name,
                           DescribeType(field)));
  }
  if (std::exchange(field.mode, Mode::kNullable) == Mode::kRepeated) {
    if (const Spec* items = schema.Find("items")) CheckCanMeet(field, *items);
    return;
  }
  if (const Spec* required = schema.Find("required")) {
    for (const Spec& name : required->OneOrMore()) RequireField({field.fields}, name.Text(), name);
  }
  const Spec* properties = schema.Find("properties");
  for (const Field& member : field.fields) {
    const Spec* property = properties != nullptr ? properties->Find(member.name) : nullptr;
    if (property != nullptr) CheckCanMeet(member, *property);
  }
}

/// The fields that a schema looks at, or nothing if it may look at any.
std::optional<std::vector<std::string>> FieldsCheckedBy(const Spec& schema) {
  if (schema.kind() != Spec::Kind::kMap) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& [keyword, value] : schema.Entries()) {
    if (keyword.Text() == "properties") {
      for (const auto& [name, property] : value.Entries()) names.push_back(name.Text());
    } else if (keyword.Text() == "required") {
      for (const Spec& name : value.OneOrMore()) names.push_back(name.Text());
    } else if (!IsAmong({{"type", "$schema", "title", "description"}}, keyword.Text())) {
      return std::nullopt;
    }
  }
  return names;
}

}  // namespace

Outputs ValidateRows(const Rows& input, const Spec& json_schema, bool handles_errors) {
  const auto schema = [json_schema](const SchemaPtr& rows) {
    CheckCanMeet({.name = "row", .type = Type::kStruct, .fields = rows->fields}, json_schema);
    return rows;
  };
  const RowFunction validate = [check = CompileJsonSchema(json_schema), json_schema](
                                   const RowBatch& rows, RowContext& context) {
    python::Arena arena;
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      arena.Clear();
      if (const auto problem = check(AsJsonObject(rows.columns(), row, arena))) {
        context.faults.Add(row, "ValidationError: " + *problem, json_schema);
      }
    }
    context.EmitSound(rows);
  };
  const auto make = [validate](const SchemaPtr&, const SchemaPtr&) {
    return RowFunction(validate);
  };
  const auto demand = [used = FieldsCheckedBy(json_schema)](const RowDemand& it) {
    return used ? DemandBeforeChoosing(it, *used) : DemandAll(it);
  };
  return ApplyRowStep(input, {schema, make, demand, handles_errors});
}

}  // namespace joist::yaml
