#include "io/bigquery/write/tables/evolution.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "joist/values/error.h"

namespace joist::bigquery::writing {
namespace {

bool IsRepeated(const Field& field) { return field.mode == Mode::kRepeated; }

bool HaveSameType(const Field& a, const Field& b) {
  return a.type == b.type && IsRepeated(a) == IsRepeated(b);
}

void EvolveFields(std::vector<Field>& fields, const std::vector<Field>& offered,
                  const Evolution& may, const std::string& path) {
  for (Field& field : fields) {
    if (may.relax && !HasDefault(field) && !FindField(offered, field.name)) Relax(field);
  }
  for (const Field& offer : offered) {
    const std::string name = path + offer.name;
    if (const auto index = FindField(fields, offer.name)) {
      Field& field = fields[*index];
      if (may.strict && !HaveSameType(field, offer)) {
        throw Error(absl::StrCat("field ", name, " is ", DescribeType(field), " in the table, but ",
                                 DescribeType(offer), " in the given schema"));
      }
      if (may.relax && offer.mode == Mode::kNullable) Relax(field);
      if (HaveSameType(field, offer) && field.type == Type::kStruct) {
        EvolveFields(field.fields, offer.fields, may, name + ".");
      }
    } else if (may.add) {
      Relax(fields.emplace_back(offer));  // the rows already there have no value for it
    } else if (may.strict) {
      throw Error(absl::StrCat("the table has no field ", name,
                               "; ALLOW_FIELD_ADDITION among the schema update options adds it"));
    }
  }
}

/// The type that takes the values of two others.
Field CommonType(const Field& a, const Field& b) {
  if (IsRepeated(a) != IsRepeated(b)) return {.name = a.name, .type = Type::kJson};
  Field common{.name = a.name, .mode = IsRepeated(a) ? Mode::kRepeated : Mode::kNullable};
  const auto either = [&](Type type) { return a.type == type || b.type == type; };
  if (either(Type::kStruct) || either(Type::kJson)) common.type = Type::kJson;
  for (const Type wider : {Type::kFloat64, Type::kNumeric, Type::kBigNumeric}) {
    if (either(Type::kInt64) && either(wider)) common.type = wider;
  }
  return common;
}

}  // namespace

SchemaPtr Evolve(const SchemaPtr& table, const Schema& offered, const Evolution& may) {
  Schema schema = *table;
  EvolveFields(schema.fields, offered.fields, may, "");
  return schema == *table ? table : Share(std::move(schema));
}

bool HasAll(const std::vector<Field>& table, const std::vector<Field>& offered) {
  return std::ranges::all_of(offered, [&](const Field& offer) {
    const auto index = FindField(table, offer.name);
    return index &&
           (table[*index].type != Type::kStruct || HasAll(table[*index].fields, offer.fields));
  });
}

void Widen(std::vector<Field>& fields, const std::vector<Field>& others) {
  for (Field& field : fields) {
    if (!FindField(others, field.name)) Relax(field);
  }
  for (const Field& other : others) {
    const auto index = FindField(fields, other.name);
    if (!index) {
      Relax(fields.emplace_back(other));
      continue;
    }
    Field& field = fields[*index];
    if (!HaveSameType(field, other)) {
      field = CommonType(field, other);
    } else if (field.type == Type::kStruct) {
      Widen(field.fields, other.fields);
    }
    if (other.mode == Mode::kNullable) Relax(field);
  }
}

bool HasDefault(const Field& field) {
  return field.attributes.find("\"defaultValueExpression\":") != std::string::npos;
}

}  // namespace joist::bigquery::writing
