#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/jobs/jobs.h"
#include "warehouse/request_fields.h"
#include "warehouse/rest/http.h"
#include "warehouse/services.h"

namespace joist::warehouse {

class Uploads;

/// One request to a method of the REST API.
struct Call {
  Services& services;
  Store& store;
  Jobs& jobs;
  Uploads& uploads;
  const HttpRequest& http;
  std::vector<std::string> ids;  ///< from the path: the project, then a dataset and table, or a job

  const std::string& project() const { return ids[0]; }
  DatasetName dataset() const;
  TableName table() const;
  JobName job() const;

  JsonValue Body() const;
  std::string Text(const std::string& parameter) const;  ///< empty if it is absent
  bool Flag(const std::string& parameter) const;
  std::optional<std::int64_t> Count(const std::string& parameter) const;

  /// Throws unless If-Match is absent or is `etag`.
  void CheckEtag(const std::string& etag) const;
};

inline constexpr std::size_t kMaxRequestBytes = 10 << 20;

HttpResponse Reply(const JsonValue& body);

/// The methods of the API, named as its reference names them.
namespace methods {

HttpResponse InsertDataset(const Call& call);
HttpResponse GetDataset(const Call& call);
HttpResponse ListDatasets(const Call& call);
HttpResponse PatchDataset(const Call& call);
HttpResponse UpdateDataset(const Call& call);
HttpResponse DeleteDataset(const Call& call);

HttpResponse InsertTable(const Call& call);
HttpResponse GetTable(const Call& call);
HttpResponse ListTables(const Call& call);
HttpResponse PatchTable(const Call& call);
HttpResponse UpdateTable(const Call& call);
HttpResponse DeleteTable(const Call& call);
HttpResponse ListTableData(const Call& call);
HttpResponse InsertAll(const Call& call);

/// `upload` is the file that came with the job, or null.
HttpResponse InsertJob(const Call& call, const JsonValue& resource,
                       std::shared_ptr<const TemporaryPath> upload);
HttpResponse InsertJob(const Call& call);
HttpResponse UploadJob(const Call& call);
HttpResponse GetJob(const Call& call);
HttpResponse ListJobs(const Call& call);
HttpResponse CancelJob(const Call& call);
HttpResponse DeleteJob(const Call& call);
HttpResponse Query(const Call& call);
HttpResponse GetQueryResults(const Call& call);

}  // namespace methods
}  // namespace joist::warehouse
