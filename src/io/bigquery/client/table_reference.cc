#include "io/bigquery/client/table_reference.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "joist/values/error.h"
#include "values/scalar_text.h"

namespace joist::bigquery {
namespace {

constexpr std::size_t kMaxNameBytes = 1024;

bool IsName(std::string_view name, std::string_view punctuation, bool allows_unicode = false) {
  const auto allowed = [&](unsigned char c) {
    return absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos ||
           (allows_unicode && c >= 0x80);
  };
  return !name.empty() && name.size() <= kMaxNameBytes && std::ranges::all_of(name, allowed) &&
         IsUtf8(name);
}

/// Why the text is not a reference, or null. Projects may hold dots and a colon, as in
/// `example.com:shop`, so the text is split from the right.
const char* Split(std::string_view text, TableReference& reference) {
  const std::vector<std::string> path = absl::StrSplit(text, '/');
  bool has_project = true;
  if (path.size() == 6 && path[0] == "projects" && path[2] == "datasets" && path[4] == "tables") {
    reference = {path[1], path[3], path[5]};
  } else {
    const std::size_t dot = text.rfind('.');
    if (dot == std::string_view::npos) return "expected PROJECT:DATASET.TABLE or DATASET.TABLE";
    reference.table = text.substr(dot + 1);
    text = text.substr(0, dot);
    const std::size_t separator = text.find_last_of(":.");
    has_project = separator != std::string_view::npos;
    reference.project = has_project ? text.substr(0, separator) : "";
    reference.dataset = has_project ? text.substr(separator + 1) : text;
  }
  if (has_project && !(IsName(reference.project, "-_.:") && reference.project[0] != '.')) {
    return "a project is made of letters, digits and hyphens";
  }
  if (!IsName(reference.dataset, "_")) {
    return "a dataset is 1 to 1,024 letters, digits and underscores";
  }
  if (reference.table.find_first_of("$@") != std::string::npos) {
    return "partition and snapshot decorators are not supported";
  }
  if (!IsName(reference.table, "_- ", /*allows_unicode=*/true)) {
    return "a table is 1 to 1,024 bytes of letters, digits, underscores, dashes and spaces";
  }
  return nullptr;
}

}  // namespace

TableReference TableReference::Parse(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '`' && text.back() == '`';
  TableReference reference;
  if (const char* problem = Split(quoted ? text.substr(1, text.size() - 2) : text, reference)) {
    throw UsageError(absl::StrCat("\"", text, "\" is not a table name: ", problem));
  }
  return reference;
}

TableReference TableReference::FromJson(const nlohmann::json& reference) {
  return {reference.at("projectId"), reference.at("datasetId"), reference.at("tableId")};
}

std::string TableReference::ToString() const {
  return absl::StrCat(project, project.empty() ? "" : ":", dataset, ".", table);
}

std::string TableReference::ResourceName() const {
  return absl::StrCat("projects/", project, "/datasets/", dataset, "/tables/", table);
}

nlohmann::json TableReference::ToJson() const {
  return {{"projectId", project}, {"datasetId", dataset}, {"tableId", table}};
}

}  // namespace joist::bigquery
