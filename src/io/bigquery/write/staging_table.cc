#include "io/bigquery/write/staging_table.h"

#include <absl/strings/str_cat.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "io/bigquery/table_resource.h"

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

StagingTable::StagingTable(Connection& connection, const WritePlan& plan)
    : rest_(connection.Rest(plan.destination.table.project)),
      plan_(plan),
      reference_{plan.destination.table.project, plan.destination.table.dataset,
                 plan.id + "_staging"} {}

void StagingTable::Create() const {
  const auto expiry = std::chrono::system_clock::now().time_since_epoch() + kLifetime;
  json table = {{"schema", SchemaResource(*plan_.schema)},
                {"expirationTime", absl::StrCat(expiry / std::chrono::milliseconds(1))}};
  // A copy needs the two layouts to match, and when it replaces a table, it brings the rest along.
  const json destination = ResourceOf(plan_.destination);
  for (const char* key : {"timePartitioning", "rangePartitioning", "clustering",
                          "encryptionConfiguration", "description", "friendlyName", "labels"}) {
    if (destination.contains(key)) table[key] = destination[key];
  }
  rest_.CreateOwnTable(reference_, std::move(table));
}

void StagingTable::Publish(std::span<const Part> parts) const {
  std::int64_t rows = 0;
  for (const Part& part : parts) rows += part.rows;
  const json staged = AwaitRows(rows);
  const WriteDisposition disposition = plan_.options.write_disposition;
  if (plan_.changes_kept_schema() && disposition != WriteDisposition::kWriteTruncate) {
    UpdateDestinationSchema();
  }
  json copy = {{"sourceTables", json::array({reference_.ToJson()})},
               {"destinationTable", plan_.destination.table.ToJson()},
               {"createDisposition", NameOf(plan_.options.create_disposition)},
               {"writeDisposition", NameOf(disposition)}};
  if (staged.contains("encryptionConfiguration")) {
    copy["destinationEncryptionConfiguration"] = staged["encryptionConfiguration"];
  }
  rest_.RunJob({reference_.project, plan_.id + "_copy", staged.value("location", "")},
               {{"copy", copy}});
  if (!plan_.destination.resource || disposition == WriteDisposition::kWriteTruncate) {
    DisinheritExpiry(staged);
  }
}

void StagingTable::Delete() const { rest_.DeleteTable(reference_); }

json StagingTable::AwaitRows(std::int64_t rows) const {
  return Retry(kAwaitBuffer, [&] {
    json table = rest_.GetTable(reference_);
    const std::int64_t held = RowCountOf(table);
    if (held == rows) return table;
    const bool buffered = held < rows && table.contains("streamingBuffer");
    throw ServiceError(buffered ? ServiceError::Kind::kTransient : ServiceError::Kind::kPermanent,
                       absl::StrCat(reference_.ToString(), " holds ", held, " rows to copy, but ",
                                    rows, " were written"));
  });
}

/// A copy job cannot change a schema, so this goes just before it. It only widens the table.
void StagingTable::UpdateDestinationSchema() const {
  const json table = rest_.GetTable(plan_.destination.table);
  const SchemaPtr current = SchemaOf(table);
  if (current && *current == *plan_.schema) return;
  if (!current || *current != *plan_.destination.kept_schema) {
    throw Error("the schema of " + plan_.destination.table.ToString() + " changed during the write");
  }
  rest_.PatchTable(plan_.destination.table, {{"schema", SchemaResource(*plan_.schema)}},
                   table.value("etag", ""));
}

/// BigQuery does not document whether a copy takes its source's expiry. If it has, undo that.
void StagingTable::DisinheritExpiry(const json& staged) const {
  const TableReference& destination = plan_.destination.table;
  try {
    const json expiry = rest_.GetTable(destination).value("expirationTime", json());
    if (expiry.is_null() || expiry != staged.value("expirationTime", json())) return;
    const json before = ResourceOf(plan_.destination).value("expirationTime", json());
    rest_.PatchTable(destination, {{"expirationTime", before}});
  } catch (const ServiceError& error) {  // the rows are committed, so the run must not fail
    Warn(absl::StrCat("check that ", destination.ToString(),
                      " is not set to expire in two days: ", error.what()));
  }
}

}  // namespace joist::bigquery
