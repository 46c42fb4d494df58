#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "joist/values/schema.h"

// Names, and BigQuery's rules for them. No name ever becomes part of a file's path.
namespace joist::warehouse {

/// The project whose datasets appear when a table is first written to them.
inline constexpr std::string_view kLocalProject = "local";

struct DatasetName {
  std::string project;
  std::string dataset;

  std::string ToString() const { return project + ":" + dataset; }
};

struct TableName {
  std::string project;
  std::string dataset;
  std::string table;

  DatasetName parent() const { return {project, dataset}; }
  std::string ToString() const { return project + ":" + dataset + "." + table; }
  auto operator<=>(const TableName&) const = default;
};

/// The ids in a path of the given shape, where each star stands for one.
std::optional<std::vector<std::string>> MatchPath(std::string_view path, std::string_view pattern);

// Each throws ApiError.
void CheckProjectName(const std::string& project);
void CheckDatasetName(const DatasetName& name);
void CheckTableName(const TableName& name);
void CheckJobId(const std::string& id);
void CheckColumnNames(std::span<const Field> fields);

}  // namespace joist::warehouse
