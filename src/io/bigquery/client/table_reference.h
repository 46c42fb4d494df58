#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace joist::bigquery {

/// The project that is the local warehouse.
inline constexpr std::string_view kLocalProject = "local";

struct TableReference {
  std::string project;  ///< empty until the default project is filled in
  std::string dataset;
  std::string table;

  /// Reads `[project(:|.)]dataset.table`, in backticks or not, and
  /// `projects/P/datasets/D/tables/T`. Throws UsageError.
  static TableReference Parse(std::string_view text);
  static TableReference FromJson(const nlohmann::json& reference);

  std::string ToString() const;      ///< `project:dataset.table`
  std::string ResourceName() const;  ///< `projects/P/datasets/D/tables/T`
  nlohmann::json ToJson() const;

  bool operator==(const TableReference&) const = default;
};

}  // namespace joist::bigquery
