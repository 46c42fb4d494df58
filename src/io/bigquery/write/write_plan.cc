#include "io/bigquery/write/write_plan.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/bigquery/table_resource.h"
#include "values/random_id.h"

namespace joist::bigquery {
namespace {

/// How a table's fields may change to suit those that a write offers.
struct Evolution {
  bool add = false;
  bool relax = false;
  /// The offer is the user's own schema, so a difference is a mistake. Otherwise rows decide: each
  /// is converted to the table's types, and fails alone if it does not fit.
  bool strict = false;
};

Evolution EvolutionOf(const WriteOptions& options) {
  const auto allows = [&](SchemaUpdateOption option) {
    return std::ranges::count(options.schema_update_options, option) > 0;
  };
  return {.add = allows(SchemaUpdateOption::kAllowFieldAddition),
          .relax = allows(SchemaUpdateOption::kAllowFieldRelaxation),
          .strict = options.schema->has_value()};
}

void Relax(Field& field) {
  if (field.mode == Mode::kRequired) field.mode = Mode::kNullable;
}

void RelaxAll(std::vector<Field>& fields) {
  for (Field& field : fields) {
    Relax(field);
    RelaxAll(field.fields);
  }
}

void Evolve(std::vector<Field>& fields, const std::vector<Field>& offered, const Evolution& may,
            const std::string& path) {
  for (Field& field : fields) {
    if (may.relax && !FindField(offered, field.name)) Relax(field);
  }
  for (const Field& offer : offered) {
    const std::string name = path + offer.name;
    if (const auto index = FindField(fields, offer.name)) {
      Field& field = fields[*index];
      const bool same_type = field.type == offer.type &&
                             (field.mode == Mode::kRepeated) == (offer.mode == Mode::kRepeated);
      if (may.strict && !same_type) {
        throw Error(absl::StrCat("field ", name, " is ", DescribeType(field), " in the table, but ",
                                 DescribeType(offer), " in the given schema"));
      }
      if (may.relax && offer.mode == Mode::kNullable) Relax(field);
      if (same_type && field.type == Type::kStruct) {
        Evolve(field.fields, offer.fields, may, name + ".");
      }
    } else if (may.add) {
      Relax(fields.emplace_back(offer));  // the rows already there have no value for it
    } else if (may.strict) {
      throw Error(absl::StrCat("the table has no field ", name,
                               "; ALLOW_FIELD_ADDITION among the schema update options adds it"));
    }
  }
}

SchemaPtr Evolved(const Destination& destination, const Schema& offered, const Evolution& may) {
  Schema schema = *destination.kept_schema;
  try {
    Evolve(schema.fields, offered.fields, may, "");
  } catch (const Error& error) {
    throw Error(absl::StrCat(destination.table.ToString(), ": ", error.what()));
  }
  return schema == *destination.kept_schema ? destination.kept_schema : Share(std::move(schema));
}

bool HasDefault(const Field& field) {
  return !field.attributes.empty() &&
         nlohmann::json::parse(field.attributes).contains("defaultValueExpression");
}

/// Every column is written, so one that the input lacks would get NULL in place of its default.
void RefuseToSkipDefaults(const WritePlan& plan, const Schema& offered) {
  for (const Field& field : plan.schema->fields) {
    if (HasDefault(field) && !FindField(offered.fields, field.name)) {
      throw Error(absl::StrCat("the input lacks field ", field.name, " of ",
                               plan.destination.table.ToString(),
                               ", and filling in default values is not supported"));
    }
  }
}

SchemaPtr FinalSchema(const Destination& destination, const WriteOptions& options,
                      const SchemaPtr& input) {
  SchemaPtr offered = *options.schema ? Share(**options.schema) : input;
  if (destination.kept_schema && offered) {
    return Evolved(destination, *offered, EvolutionOf(options));
  }
  if (destination.kept_schema) return destination.kept_schema;
  if (offered && !offered->fields.empty()) return offered;
  throw Error("cannot create " + destination.table.ToString() +
              ": the input has no columns, and no schema is given");
}

}  // namespace

Destination FindDestination(Connection& connection, const WriteOptions& options) {
  Destination destination{.table = connection.Resolve(TableReference::Parse(*options.table))};
  const std::string name = destination.table.ToString();
  const auto table = connection.Rest(destination.table.project).FindTable(destination.table);
  if (!table) {
    if (options.create_disposition == CreateDisposition::kCreateIfNeeded) return destination;
    throw Error(name + " does not exist, and the create disposition is CREATE_NEVER");
  }
  // The commit checks this again, atomically.
  if (options.write_disposition == WriteDisposition::kWriteEmpty &&
      (RowCountOf(*table) > 0 || table->contains("streamingBuffer"))) {
    throw Error(name + " has rows, and the write disposition is WRITE_EMPTY: choose WRITE_APPEND " +
                "or WRITE_TRUNCATE");
  }
  destination.resource = table->dump();
  destination.location = table->value("location", "");
  if (options.write_disposition != WriteDisposition::kWriteTruncate || !*options.schema) {
    destination.kept_schema = SchemaOf(*table);
  }
  return destination;
}

RowDemand DemandFor(const Destination& destination, const WriteOptions& options) {
  if (!*options.schema && !destination.kept_schema) return {};
  const Evolution may = EvolutionOf(options);
  Schema schema = *FinalSchema(destination, options, nullptr);
  if (may.relax && !*options.schema) RelaxAll(schema.fields);
  // With kKeep, the input's schema shows which columns it really has.
  const bool needs_columns =
      (may.add && !*options.schema) || std::ranges::any_of(schema.fields, HasDefault);
  return {Share(std::move(schema)), needs_columns ? OtherColumns::kKeep : OtherColumns::kRefuse};
}

WritePlan PlanWrite(const Destination& destination, const WriteOptions& options,
                    const SchemaPtr& input) {
  WritePlan plan{options, destination, FinalSchema(destination, options, input),
                 "joist_" + RandomId()};
  if (input) RefuseToSkipDefaults(plan, *input);
  if (input && *input == *plan.schema) plan.schema = input;  // so that batches need no second look
  return plan;
}

}  // namespace joist::bigquery
