#include "io/bigquery/write/staging_tables.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "io/bigquery/table_resource.h"
#include "values/log.h"

namespace joist::bigquery {
namespace {

using nlohmann::json;

constexpr std::chrono::hours kLifetime{48};
/// A copy leaves out rows in the streaming buffer, which BigQuery empties within 90 minutes.
constexpr RetryPolicy kAwaitBuffer{.attempts = 130, .longest_delay = std::chrono::minutes(1)};

json ResourceOf(const Destination& destination) {
  return json::parse(destination.resource.value_or("{}"));
}

}  // namespace

StagingTables::StagingTables(Connection& connection, const WritePlan& plan)
    : rest_(connection.Rest(plan.destination.table.project)), plan_(plan) {}

TableReference StagingTables::Reference(const std::string& key) const {
  return {plan_.destination.table.project, plan_.destination.table.dataset, plan_.id + "_" + key};
}

void StagingTables::Create(const std::string& key) const {
  const auto expiry = std::chrono::system_clock::now().time_since_epoch() + kLifetime;
  json table = {{"schema", SchemaResource(*plan_.schema)},
                {"expirationTime", absl::StrCat(expiry / std::chrono::milliseconds(1))}};
  // A copy needs the two layouts to match, and when it replaces a table, it brings the rest along.
  const json destination = ResourceOf(plan_.destination);
  for (const char* key :
       {"timePartitioning", "rangePartitioning", "clustering", "requirePartitionFilter",
        "encryptionConfiguration", "description", "friendlyName", "labels"}) {
    if (destination.contains(key)) table[key] = destination[key];
  }
  rest_.CreateOwnTable(Reference(key), std::move(table));
}

void StagingTables::Publish(std::span<const Part> tables) const {
  const WriteDisposition disposition = plan_.options.write_disposition;
  json copy = {{"destinationTable", plan_.destination.table.ToJson()},
               {"createDisposition", NameOf(plan_.options.create_disposition)},
               {"writeDisposition", NameOf(disposition)}};
  std::vector<json> sources;
  for (const Part& table : tables) {
    sources.push_back(AwaitRows(table));
    copy["sourceTables"].push_back(Reference(table.name).ToJson());
  }
  if (sources[0].contains("encryptionConfiguration")) {
    copy["destinationEncryptionConfiguration"] = sources[0]["encryptionConfiguration"];
  }
  if (plan_.changes_kept_schema() && disposition != WriteDisposition::kWriteTruncate) {
    UpdateDestinationSchema();
  }
  rest_.RunJob(
      {plan_.destination.table.project, plan_.id + "_copy", sources[0].value("location", "")},
      {{"copy", copy}});
  if (!plan_.destination.resource || disposition == WriteDisposition::kWriteTruncate) {
    DisinheritExpiry(sources);
  }
}

void StagingTables::Delete(const std::string& key) const { rest_.DeleteTable(Reference(key)); }

void StagingTables::DeleteAll() const {
  for (const TableReference& table : rest_.ListTablesStartingWith(Reference(""))) {
    rest_.DeleteTable(table);
  }
}

json StagingTables::AwaitRows(const Part& table) const {
  const TableReference name = Reference(table.name);
  return Retry(kAwaitBuffer, [&] {
    json resource = rest_.GetTable(name);
    const std::int64_t held = RowCountOf(resource);
    if (held == table.rows) return resource;
    const bool buffered = held < table.rows && resource.contains("streamingBuffer");
    throw ServiceError(buffered ? ServiceError::Kind::kTransient : ServiceError::Kind::kPermanent,
                       absl::StrCat(name.ToString(), " holds ", held, " rows to copy, but ",
                                    table.rows, " were written"));
  });
}

/// A copy job cannot change a schema, so this goes just before it. It only widens the table.
void StagingTables::UpdateDestinationSchema() const {
  const json table = rest_.GetTable(plan_.destination.table);
  const SchemaPtr current = SchemaOf(table);
  if (current && *current == *plan_.schema) return;
  if (!current || *current != *plan_.destination.kept_schema) {
    throw Error("the schema of " + plan_.destination.table.ToString() +
                " changed during the write");
  }
  rest_.PatchTable(plan_.destination.table, {{"schema", SchemaResource(*plan_.schema)}},
                   table.value("etag", ""));
}

/// BigQuery does not document whether a copy takes its source's expiry. If it has, undo that.
void StagingTables::DisinheritExpiry(std::span<const json> sources) const {
  const TableReference& destination = plan_.destination.table;
  try {
    const json expiry = rest_.GetTable(destination).value("expirationTime", json());
    const auto gave_it = [&](const json& source) {
      return source.value("expirationTime", json()) == expiry;
    };
    if (expiry.is_null() || std::ranges::none_of(sources, gave_it)) return;
    const json before = ResourceOf(plan_.destination).value("expirationTime", json());
    rest_.PatchTable(destination, {{"expirationTime", before}});
  } catch (const ServiceError& error) {  // the rows are committed, so the run must not fail
    Warn(absl::StrCat("check that ", destination.ToString(),
                      " is not set to expire in two days: ", error.what()));
  }
}

}  // namespace joist::bigquery
