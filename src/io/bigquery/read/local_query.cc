#include "io/bigquery/read/local_query.h"

#include <absl/strings/str_split.h>

#include <span>
#include <string>
#include <vector>

#include "io/bigquery/client/table_reference.h"
#include "sql/syntax/token.h"

namespace joist::bigquery {
namespace {

/// The parts of the path at the start of `tokens`, which end with kEnd.
std::vector<std::string> PathAt(std::span<const sql::Token> tokens) {
  std::string path = tokens[0].text;
  for (std::size_t i = 1; tokens[i].Is(".") || tokens[i].Is(":"); i += 2) {
    if (tokens[i + 1].kind == sql::Token::Kind::kEnd) break;
    path += "." + tokens[i + 1].text;
  }
  return absl::StrSplit(path, absl::ByAnyChar(".:"));
}

}  // namespace

bool ReadsLocalTable(std::string_view query) {
  if (query.find(kLocalProject) == std::string_view::npos) return false;
  const std::vector<sql::Token> tokens = sql::Tokenize(query);
  bool expects_table = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (expects_table && tokens[i].kind == sql::Token::Kind::kName) {
      const std::vector<std::string> path = PathAt(std::span(tokens).subspan(i));
      if (path.size() == 3 && path[0] == kLocalProject) return true;
    }
    expects_table =
        tokens[i].Is("FROM") || tokens[i].Is("JOIN") || (expects_table && tokens[i].Is("("));
  }
  return false;
}

}  // namespace joist::bigquery
