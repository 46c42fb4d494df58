#include "warehouse/rest/call.h"

#include <absl/strings/match.h>

#include <nlohmann/json.hpp>

namespace joist::warehouse {

DatasetName Call::dataset() const {
  DatasetName name{ids[0], ids[1]};
  CheckDatasetName(name);
  return name;
}

TableName Call::table() const { return MakeTableName(ids[0], ids[1], ids[2]); }

JobName Call::job() const { return {ids[0], ids[1], Text("location")}; }

JsonValue Call::Body() const {
  std::string body;
  http.read_body([&](std::string_view piece) {
    body += piece;
    if (body.size() > kMaxRequestBytes) throw Invalid("The request is larger than 10 MB");
  });
  return ParseObject(body);
}

std::string Call::Text(const std::string& parameter) const {
  const auto found = http.parameters.find(parameter);
  return found == http.parameters.end() ? "" : found->second;
}

bool Call::Flag(const std::string& parameter) const {
  const std::string text = Text(parameter);
  if (absl::EqualsIgnoreCase(text, "true")) return true;
  if (text.empty() || absl::EqualsIgnoreCase(text, "false")) return false;
  throw Invalid("Invalid value at '" + parameter + "': expected true or false");
}

std::optional<std::int64_t> Call::Count(const std::string& parameter) const {
  const std::string text = Text(parameter);
  return text.empty() ? std::nullopt : std::optional(ParseCount(text, parameter));
}

void Call::CheckEtag(const std::string& etag) const {
  const std::string expected = http.header("If-Match");
  if (!expected.empty() && expected != "*" && expected != etag) {
    throw ApiError(Reason::kConditionNotMet, "Precondition check failed.");
  }
}

HttpResponse Reply(const JsonValue& body) { return {.json = Serialize(body)}; }

}  // namespace joist::warehouse
