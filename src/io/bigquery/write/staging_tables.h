#pragma once

#include <span>
#include <string>

#include "io/bigquery/write/sink.h"

namespace joist::bigquery {

/// Tables beside the destination that gather rows, so that one copy job can publish them all.
/// They expire by themselves, in case the process is killed. Each is known by a `key`.
class StagingTables {
 public:
  StagingTables(Connection& connection, const WritePlan& plan);

  TableReference Reference(const std::string& key) const;
  void Create(const std::string& key) const;
  /// Copies to the destination the tables that these parts name by key, once each holds its rows.
  /// There must be at least one.
  void Publish(std::span<const Part> tables) const;
  void Delete(const std::string& key) const;
  /// Also finds those of bundles that failed.
  void DeleteAll() const;

 private:
  nlohmann::json AwaitRows(const Part& table) const;
  void UpdateDestinationSchema() const;
  void DisinheritExpiry(std::span<const nlohmann::json> sources) const;

  RestClient& rest_;
  const WritePlan& plan_;
};

}  // namespace joist::bigquery
