#include <absl/strings/ascii.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "warehouse/rest/call.h"
#include "warehouse/rest/listing.h"
#include "warehouse/rest/row_pages.h"

namespace joist::warehouse::methods {
namespace {

using std::chrono::milliseconds;

// A reply about a running job waits this long for its end, which spares clients their back-off.
constexpr milliseconds kPatience(2000);

milliseconds QueryTimeout(std::optional<std::int64_t> asked) {
  return milliseconds(std::min<std::int64_t>(asked.value_or(10'000), 200'000));
}

JobName NameOf(const Job& job) { return {job.project, job.id, job.location}; }

JsonValue Reference(const Job& job) {
  JsonValue reference;
  reference["projectId"] = job.project;
  if (!job.id.empty()) reference["jobId"] = job.id;
  reference["location"] = job.location;
  return reference;
}

JsonValue Resource(const Job& job) {
  JsonValue resource;
  resource["kind"] = "bigquery#job";
  if (!job.id.empty()) resource["id"] = job.project + ":" + job.location + "." + job.id;
  resource["jobReference"] = Reference(job);
  resource["configuration"] = ParseObject(job.configuration);
  JsonValue& statistics = resource["statistics"] = ParseObject(job.statistics);
  statistics["creationTime"] = statistics["startTime"] = std::to_string(job.created);
  if (job.ended) statistics["endTime"] = std::to_string(*job.ended);
  JsonValue& status = resource["status"];
  status["state"] = job.ended ? "DONE" : "RUNNING";
  if (!job.error_reason.empty()) {
    JsonValue error;
    error["reason"] = job.error_reason;
    error["message"] = job.error_message;
    status["errorResult"] = error;
    status["errors"].push_back(error);
  }
  return resource;
}

HttpResponse QueryResults(Store& store, const Job& job, const char* kind, const PageRequest& page) {
  const JsonValue configuration = ParseObject(job.configuration);
  if (!configuration.contains("query")) throw Invalid("Job " + job.id + " is not a query");
  if (!job.error_reason.empty()) throw ApiError(ReasonNamed(job.error_reason), job.error_message);
  JsonValue reply;
  reply["kind"] = kind;
  reply["jobReference"] = Reference(job);
  reply["jobComplete"] = job.ended.has_value();
  if (!job.ended) return Reply(reply);
  const JsonValue statistics = ParseObject(job.statistics).at("query");
  for (const char* key :
       {"totalBytesProcessed", "cacheHit", "schema", "numDmlAffectedRows", "dmlStats"}) {
    if (statistics.contains(key)) reply[key] = statistics[key];
  }
  if (job.id.empty()) return Reply(reply);  // a dry run
  if (!configuration["query"].contains("destinationTable")) {
    reply["totalRows"] = "0";
    return Reply(reply);
  }
  const RequestFields table(configuration.at("query").at("destinationTable"));
  return ReplyWithRows(store, ReadTableName(table), page, reply, /*with_schema=*/true);
}

// The job that a jobs.query request stands for.
JsonValue JobOf(RequestFields& request) {
  JsonValue job;
  JsonValue& configuration = job["configuration"];
  configuration["query"] = JsonValue::object();
  for (const char* key : {"query", "useLegacySql", "defaultDataset", "useQueryCache",
                          "parameterMode", "queryParameters", "maximumBytesBilled"}) {
    if (const JsonValue* value = request.Find(key)) configuration["query"][key] = *value;
  }
  for (const char* key : {"dryRun", "labels", "jobTimeoutMs"}) {
    if (const JsonValue* value = request.Find(key)) configuration[key] = *value;
  }
  if (const auto location = request.Text("location")) job["jobReference"]["location"] = *location;
  request.Disregard({"kind", "jobCreationMode"});   // it always makes a job
  if (const auto id = request.Text("requestId")) {  // so that a repeat finds the first one's job
    const std::size_t digest = std::hash<std::string>()(*id + Serialize(job));
    job["jobReference"]["jobId"] = "job_" + std::to_string(digest);
  }
  return job;
}

Job InsertOnce(const Call& call, const JsonValue& resource) {
  try {
    return call.jobs.Insert(call.project(), resource);
  } catch (const ApiError& error) {
    RequestFields reference = RequestFields(resource).Object("jobReference");
    const std::optional<std::string> id = reference.Text("jobId");
    if (error.reason() != Reason::kDuplicate || !id) throw;
    const std::optional<Job> first = call.store.Begin(Access::kRead).FindJob(call.project(), *id);
    if (!first) throw;
    return *first;
  }
}

}  // namespace

HttpResponse InsertJob(const Call& call, const JsonValue& resource,
                       std::shared_ptr<const TemporaryPath> upload) {
  const Job job = call.jobs.Insert(call.project(), resource, std::move(upload));
  return Reply(Resource(job.ended ? job : call.jobs.Await(NameOf(job), kPatience)));
}

HttpResponse InsertJob(const Call& call) { return InsertJob(call, call.Body(), nullptr); }

HttpResponse GetJob(const Call& call) {
  return Reply(Resource(call.jobs.Await(call.job(), kPatience)));
}

HttpResponse ListJobs(const Call& call) {
  Transaction::JobFilter filter{
      .min_created = call.Count("minCreationTime").value_or(0),
      .max_created =
          call.Count("maxCreationTime").value_or(std::numeric_limits<std::int64_t>::max())};
  const auto [first, last] = call.http.parameters.equal_range("stateFilter");
  filter.running = filter.done = first == last;
  for (auto entry = first; entry != last; ++entry) {
    const std::string state = absl::AsciiStrToLower(entry->second);
    if (state != "running" && state != "done" && state != "pending") {
      throw Invalid("Invalid value at 'stateFilter': " + state);
    }
    filter.running |= state == "running";
    filter.done |= state == "done";
  }
  call.store.Recover();
  const auto fetch = [&](const std::string& after, std::int64_t count) {
    return call.store.Begin(Access::kRead).ListJobs(call.project(), filter, after, count);
  };
  const auto entry_of = [](const Job& job) {
    JsonValue entry = Resource(job);
    entry["state"] = job.ended ? "DONE" : "RUNNING";
    return entry;
  };
  return ReplyWithListing(
      call, "bigquery#jobList", "jobs", fetch, [](const Job& it) { return it.id; }, entry_of);
}

HttpResponse CancelJob(const Call& call) {
  JsonValue reply;
  reply["kind"] = "bigquery#jobCancelResponse";
  reply["job"] = Resource(call.jobs.Cancel(call.job()));
  return Reply(reply);
}

HttpResponse DeleteJob(const Call& call) {
  const Job job = call.jobs.Await(call.job(), {});
  if (!job.ended) throw Invalid("Job " + job.id + " cannot be deleted while it runs");
  Transaction transaction = call.store.Begin(Access::kWrite);
  transaction.DeleteJob(job);
  transaction.Commit();
  return {.status = 204};
}

HttpResponse Query(const Call& call) {
  const JsonValue body = call.Body();
  RequestFields request(body);
  RequestFields format = request.Object("formatOptions");
  const PageRequest page{
      .max_rows = request.Count("maxResults"),
      .int64_timestamps = WantsInt64Timestamps(format.Flag("useInt64Timestamp").value_or(false),
                                               format.Text("timestampOutputFormat").value_or(""))};
  const milliseconds timeout = QueryTimeout(request.Count("timeoutMs"));
  const JsonValue resource = JobOf(request);
  format.RefuseOthers();
  request.RefuseOthers();
  Job job = InsertOnce(call, resource);
  if (!job.ended) job = call.jobs.Await(NameOf(job), timeout);
  return QueryResults(call.store, job, "bigquery#queryResponse", page);
}

HttpResponse GetQueryResults(const Call& call) {
  const Job job = call.jobs.Await(call.job(), QueryTimeout(call.Count("timeoutMs")));
  return QueryResults(call.store, job, "bigquery#getQueryResultsResponse", ReadPageRequest(call));
}

}  // namespace joist::warehouse::methods
