#include "io/bigquery/connection.h"

#include <cstdlib>

#include "cloud/endpoint_option.h"

namespace joist::bigquery {
namespace {

constexpr const char* kGoogleRest = "https://bigquery.googleapis.com";
constexpr const char* kGoogleStorage = "bigquerystorage.googleapis.com:443";

std::string FlagOrVariable(Options& options, std::string_view flag, const char* variable,
                           std::string_view help) {
  if (auto given = options.Find(flag, help)) return *given;
  return Options::Remember(std::string("$") + variable, [variable] {
    const char* value = std::getenv(variable);
    return value == nullptr ? "" : value;
  });
}

}  // namespace

std::filesystem::path WarehouseFolder(Options& options) {
  const std::string folder = FlagOrVariable(
      options, "warehouse", "JOIST_WAREHOUSE",
      "the folder of the project `local` (default: $JOIST_WAREHOUSE, else .joist/warehouse)");
  // A worker starts in another folder.
  const std::filesystem::path here =
      Options::Remember("$PWD", [] { return std::filesystem::current_path().string(); });
  return here / (folder.empty() ? ".joist/warehouse" : folder);
}

std::optional<std::int64_t> FaultSeed(Options& options) {
  return options.Find<std::int64_t>(
      "faults",
      "a seed: the local warehouse throttles, drops connections, loses replies and so on");
}

ConnectionOptions ConnectionOptions::From(Options& options) {
  return {
      .project = FlagOrVariable(options, "project", "GOOGLE_CLOUD_PROJECT",
                                "the default project (default: $GOOGLE_CLOUD_PROJECT, else the "
                                "credentials' own)"),
      .warehouse = WarehouseFolder(options),
      .bigquery_endpoint =
          cloud::FindUrl(options, "bigquery_endpoint", "the URL of BigQuery's REST API"),
      .bigquery_storage_endpoint =
          options.Find("bigquery_storage_endpoint", "HOST:PORT of BigQuery's Storage APIs")
              .value_or(""),
      .access = CloudAccess::From(options),
      .temp_location =
          options.Find("temp_location", "gs://BUCKET/FOLDER, where load files wait").value_or(""),
      .fault_seed = FaultSeed(options),
  };
}

std::optional<std::string> Connection::DefaultProject() const {
  if (!options_.project.empty()) return options_.project;
  return is_plain() ? std::nullopt : cloud::ProjectOfDefaultCredentials();
}

TableReference Connection::Resolve(TableReference table) const {
  if (!table.project.empty()) return table;
  const std::optional<std::string> project = DefaultProject();
  if (!project) {
    throw UsageError(table.ToString() + " names no project: write local:" + table.ToString() +
                     " for the local warehouse, or name a project there or with --project");
  }
  table.project = *project;
  return TableReference::Parse(table.ToString());
}

RestClient& Connection::Rest(std::string_view project) {
  const std::lock_guard lock(mutex_);
  if (project == kLocalProject) {
    if (!local_.rest) {
      local_.rest.emplace(HttpEndpoint{"http://localhost", Local().RestSocket()}, kLocalRetry);
    }
    return *local_.rest;
  }
  if (!remote_.rest) {
    const std::string& url = options_.bigquery_endpoint;
    remote_.rest.emplace(HttpEndpoint{.url = url.empty() ? kGoogleRest : url, .tokens = Tokens()},
                         RetryPolicy());
  }
  return *remote_.rest;
}

const StorageClient& Connection::Storage(std::string_view project) {
  const std::lock_guard lock(mutex_);
  if (project == kLocalProject) {
    if (!local_.storage) local_.storage.emplace(GrpcEndpoint{Local().GrpcTarget()}, kLocalRetry);
    return *local_.storage;
  }
  if (!remote_.storage) remote_.storage.emplace(RemoteStorage(), RetryPolicy());
  return *remote_.storage;
}

const ReadApi& Connection::Reads(std::string_view project) {
  if (project == kLocalProject && !options_.fault_seed) return Local().Reads();
  return Storage(project);
}

cloud::CloudStorage& Connection::Buckets() const {
  if (is_plain() && options_.access.gcs_endpoint.empty()) {
    throw UsageError(
        "with an emulator's --bigquery_endpoint, --temp_location needs --gcs_endpoint");
  }
  return cloud::CloudStorage::For(options_.access);
}

LocalWarehouse& Connection::Local() {
  const std::lock_guard lock(mutex_);
  if (!warehouse_) {
    warehouse_ =
        OpenLocalWarehouse({options_.warehouse, options_.access.gcs_endpoint, options_.fault_seed});
  }
  return *warehouse_;
}

const TokenSource& Connection::Tokens() {
  if (!tokens_ && !is_plain()) tokens_ = cloud::MakeTokenSource(options_.access);
  return tokens_;
}

GrpcEndpoint Connection::RemoteStorage() {
  const std::string& target = options_.bigquery_storage_endpoint;
  if (target.empty() && !options_.bigquery_endpoint.empty()) {
    throw UsageError("with --bigquery_endpoint, this also needs --bigquery_storage_endpoint");
  }
  return {target.empty() ? kGoogleStorage : target, Tokens()};
}

}  // namespace joist::bigquery
