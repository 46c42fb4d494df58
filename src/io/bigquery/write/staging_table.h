#pragma once

#include <span>

#include "io/bigquery/write/sink.h"

namespace joist::bigquery {

/// A table beside the destination that gathers rows, so that one copy job can publish them all.
/// It expires by itself, in case the process is killed.
class StagingTable {
 public:
  StagingTable(Connection& connection, const WritePlan& plan);

  const TableReference& reference() const { return reference_; }

  void Create() const;
  /// Copies to the destination, once the table holds exactly the rows of these parts.
  void Publish(std::span<const Part> parts) const;
  void Delete() const;

 private:
  nlohmann::json AwaitRows(std::int64_t rows) const;
  void UpdateDestinationSchema() const;
  void DisinheritExpiry(const nlohmann::json& staged) const;

  RestClient& rest_;
  const WritePlan& plan_;
  TableReference reference_;
};

}  // namespace joist::bigquery
