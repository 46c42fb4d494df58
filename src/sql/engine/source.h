#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sql/engine/database.h"
#include "sql/table.h"

namespace joist::sql {

/// A table that SQL reads, as a relation of the columns that it uses.
struct Source {
  std::string relation;
  Table table;
  std::vector<bool> used;  ///< for each field

  std::vector<std::size_t> UsedColumns() const;
  /// What DuckDB must be allowed to open.
  std::vector<std::string> Paths() const;
  /// Defines the relation.
  void Attach(Database& database) const;
};

}  // namespace joist::sql
