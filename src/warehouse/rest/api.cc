#include "warehouse/rest/api.h"

#include <absl/strings/strip.h>

#include <nlohmann/json.hpp>

#include "warehouse/rest/call.h"

namespace joist::warehouse {
namespace {

struct Route {
  std::string_view method;
  std::string_view path;  // after bigquery/v2/projects/; a star takes one id
  HttpResponse (*serve)(const Call&);
  std::string_view parameters;
};

constexpr std::string_view kEveryMethodsParameters =
    "alt $alt prettyPrint $prettyPrint fields key quotaUser access_token $.xgafv";
constexpr std::string_view kRowParameters =
    "maxResults pageToken startIndex formatOptions.useInt64Timestamp "
    "formatOptions.timestampOutputFormat";

constexpr Route kRoutes[] = {
    {"POST", "*/datasets", methods::InsertDataset, "accessPolicyVersion"},
    {"GET", "*/datasets", methods::ListDatasets, "maxResults pageToken all"},
    {"GET", "*/datasets/*", methods::GetDataset, "datasetView accessPolicyVersion"},
    {"PATCH", "*/datasets/*", methods::PatchDataset, "accessPolicyVersion"},
    {"DELETE", "*/datasets/*", methods::DeleteDataset, "deleteContents"},
    {"POST", "*/datasets/*/tables", methods::InsertTable, ""},
    {"GET", "*/datasets/*/tables", methods::ListTables, "maxResults pageToken"},
    {"GET", "*/datasets/*/tables/*", methods::GetTable, "view"},
    {"PATCH", "*/datasets/*/tables/*", methods::PatchTable, ""},
    {"DELETE", "*/datasets/*/tables/*", methods::DeleteTable, ""},
    {"GET", "*/datasets/*/tables/*/data", methods::ListTableData, "selectedFields"},
    {"POST", "*/jobs", methods::InsertJob, ""},
    {"GET", "*/jobs", methods::ListJobs,
     "maxResults pageToken allUsers projection stateFilter minCreationTime maxCreationTime"},
    {"GET", "*/jobs/*", methods::GetJob, "location projection"},
    {"POST", "*/jobs/*/cancel", methods::CancelJob, "location projection"},
    {"POST", "*/queries", methods::Query, ""},
    {"GET", "*/queries/*", methods::GetQueryResults, "location timeoutMs"},
};

constexpr Route kUploadRoutes[] = {
    {"POST", "*/jobs", methods::UploadJob, "uploadType upload_id"},
    {"PUT", "*/jobs", methods::UploadJob, "uploadType upload_id"},
};

bool HasWord(std::string_view words, const std::string& word) {
  return (" " + std::string(words) + " ").find(" " + word + " ") != std::string::npos;
}

void CheckParameters(const Route& route, const HttpRequest& request) {
  const bool pages_rows = route.serve == methods::ListTableData ||  //
                          route.serve == methods::GetQueryResults;
  for (const auto& [name, value] : request.parameters) {
    if (!HasWord(route.parameters, name) && !HasWord(kEveryMethodsParameters, name) &&
        !(pages_rows && HasWord(kRowParameters, name))) {
      throw Unsupported("the parameter " + name);
    }
  }
}

bool IsLoopback(std::string_view authority) {
  if (const std::size_t end = authority.find_last_not_of("0123456789");
      end != std::string_view::npos && authority[end] == ':') {
    authority = authority.substr(0, end);
  }
  return authority == "127.0.0.1" || authority == "localhost" || authority == "[::1]";
}

// A web page can send requests to loopback, and read the replies if its own name resolves there.
void RefuseWebPages(const HttpRequest& request) {
  const std::string host = request.header("Host");
  const std::string origin = request.header("Origin");
  if (!IsLoopback(host)) throw ApiError(Reason::kAccessDenied, "Access Denied: Host " + host);
  if (!origin.empty() && origin != "http://" + host) {
    throw ApiError(Reason::kAccessDenied, "Access Denied: Origin " + origin);
  }
}

HttpResponse ErrorReply(const ApiError& error) {
  const ReasonCodes codes = CodesOf(error.reason());
  JsonValue detail;
  detail["message"] = error.what();
  detail["domain"] = "global";
  detail["reason"] = codes.name;
  JsonValue body;
  body["error"]["code"] = codes.http_status;
  body["error"]["message"] = error.what();
  body["error"]["status"] = codes.status_name;
  body["error"]["errors"].push_back(detail);
  return {.status = codes.http_status, .json = Serialize(body)};
}

}  // namespace

HttpResponse RestApi::Handle(const HttpRequest& request) noexcept {
  try {
    if (!embedded_) RefuseWebPages(request);
    return Dispatch(request);
  } catch (const std::exception&) {
    return ErrorReply(CurrentError());
  }
}

HttpResponse RestApi::Dispatch(const HttpRequest& request) {
  std::string_view path = request.path;
  const bool uploads = absl::ConsumePrefix(&path, "/upload");
  std::string method = request.header("X-HTTP-Method-Override");  // as Java sends PATCH
  if (method.empty() || request.method != "POST") method = request.method;
  if (!absl::ConsumePrefix(&path, "/bigquery/v2/projects/")) throw NotFound("URL " + request.path);
  for (const Route& route : uploads ? std::span<const Route>(kUploadRoutes) : kRoutes) {
    if (auto ids = route.method == method ? MatchPath(path, route.path) : std::nullopt) {
      CheckParameters(route, request);
      CheckProjectName(ids->front());
      return route.serve({store_, jobs_, uploads_, request, std::move(*ids)});
    }
  }
  throw Unsupported(method + " " + request.path);
}

}  // namespace joist::warehouse
