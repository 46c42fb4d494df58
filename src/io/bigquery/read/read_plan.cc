#include "io/bigquery/read/read_plan.h"

#include <absl/strings/str_cat.h>

#include <nlohmann/json.hpp>

#include "io/bigquery/read/local_query.h"
#include "io/bigquery/table_resource.h"
#include "values/random_id.h"

namespace joist::bigquery {
namespace {

using nlohmann::json;

std::string ProjectOfQuery(const Connection& connection, const std::string& query) {
  if (ReadsLocalTable(query)) return std::string(kLocalProject);
  if (auto project = connection.DefaultProject()) return *project;
  throw UsageError("the query needs a project to run in: give --project, which may be `local`");
}

Source RunQuery(Connection& connection, const std::string& query) {
  const std::string project = ProjectOfQuery(connection, query);
  RestClient& rest = connection.Rest(project);
  const std::string id = "joist_" + RandomId();
  json configuration = {{"query", {{"query", query}, {"useLegacySql", false}}}, {"dryRun", true}};
  // A read must change nothing, so the kind of statement is checked before it runs.
  const std::string kind = rest.RunJob({project, id + "_check"}, configuration)
                               .value("/statistics/query/statementType"_json_pointer, "SELECT");
  if (kind != "SELECT") throw Error("only a SELECT can be read, and this statement is " + kind);

  configuration.erase("dryRun");
  const json job = rest.RunJob({project, id + "_query"}, configuration);
  const json table = job.value("/configuration/query/destinationTable"_json_pointer, json());
  if (table.is_null()) throw Error("BigQuery named no table for the query's result");
  return {project, TableReference::FromJson(table)};
}

Schema Select(const Schema& table, const Source& source, const std::vector<std::string>& names) {
  if (names.empty()) return table;
  Schema selected;
  for (const std::string& name : names) {
    if (name.find('.') != std::string::npos) {
      throw UsageError("selecting a nested field, " + name + ", is not supported");
    }
    const auto index = FindField(table.fields, name);
    if (!index) throw Error(absl::StrCat(source.table.ToString(), " has no field ", name));
    if (FindField(selected.fields, name)) throw UsageError("field " + name + " is selected twice");
    selected.fields.push_back(table.fields[*index]);
  }
  return selected;
}

void DropIgnored(Schema& schema, const RowDemand& demand) {
  if (!demand.schema || demand.others != OtherColumns::kIgnore) return;
  const Field first = schema.fields.front();
  std::erase_if(schema.fields,
                [&](const Field& field) { return !FindField(demand.schema->fields, field.name); });
  if (schema.fields.empty()) schema.fields.push_back(first);  // to the service, none means all
}

}  // namespace

Source FindSource(Connection& connection, const ReadOptions& options) {
  if (!options.query->empty()) return RunQuery(connection, *options.query);
  const TableReference table = connection.Resolve(TableReference::Parse(*options.table));
  if (table.project == kLocalProject) return {table.project, table};
  // Those who may read a table often may not start work in its project.
  const std::string payer = connection.DefaultProject().value_or(table.project);
  return {payer == kLocalProject ? table.project : payer, table};
}

ReadPlan PlanRead(Connection& connection, const Source& source, const ReadOptions& options,
                  const RowDemand& demand) {
  // The resource has the exact types, which Arrow's schema only hints at.
  const json table = connection.Rest(source.table.project).GetTable(source.table);
  const SchemaPtr stored = SchemaOf(table);
  if (!stored) throw Error(source.table.ToString() + " has no schema");
  Schema schema = Select(*stored, source, *options.fields);
  DropIgnored(schema, demand);
  KeepOnlyUsed(schema, demand);

  ReadRequest request{.billing_project = source.billing_project,
                      .table = source.table,
                      .row_restriction = *options.row_restriction,
                      .max_streams = options.max_streams};
  if (schema.fields.size() < stored->fields.size()) {
    for (const Field& field : schema.fields) request.fields.push_back(field.name);
  }
  ReadPlan plan{Share(std::move(schema)),
                connection.Storage(source.table.project).CreateReadSession(request)};
  if (options.row_restriction->empty()) plan.expected_rows = RowCountOf(table);
  return plan;
}

}  // namespace joist::bigquery
