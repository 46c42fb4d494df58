#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/bigquery/connection.h"
#include "joist/io/bigquery.h"
#include "joist/values/row_demand.h"

// What a read settles before any row flows. It is plain data, computed once by the submitter.
namespace joist::bigquery {

struct Source {
  std::string billing_project;
  /// The table that was named, or the one that holds the query's result.
  TableReference table;
};

/// Runs the query, if there is one.
Source FindSource(Connection& connection, const ReadOptions& options);

struct ReadPlan {
  SchemaPtr schema;
  ReadSession session;
  std::optional<std::int64_t> expected_rows;
};

/// Opens a session on the columns that `options` select and `demand` does not ignore.
ReadPlan PlanRead(Connection& connection, const Source& source, const ReadOptions& options,
                  const RowDemand& demand);

}  // namespace joist::bigquery
