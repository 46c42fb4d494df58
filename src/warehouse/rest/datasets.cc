#include <absl/strings/match.h>

#include <nlohmann/json.hpp>

#include "warehouse/dataset_resource.h"
#include "warehouse/rest/call.h"
#include "warehouse/rest/listing.h"

namespace joist::warehouse::methods {
namespace {

std::string EtagOf(const Dataset& dataset) { return std::to_string(dataset.modified); }

JsonValue Resource(const Dataset& dataset) {
  JsonValue resource = ParseObject(dataset.properties);
  resource["kind"] = "bigquery#dataset";
  resource["id"] = dataset.name.ToString();
  resource["etag"] = EtagOf(dataset);
  resource["datasetReference"]["projectId"] = dataset.name.project;
  resource["datasetReference"]["datasetId"] = dataset.name.dataset;
  resource["location"] = dataset.location;
  resource["creationTime"] = std::to_string(dataset.created);
  resource["lastModifiedTime"] = std::to_string(dataset.modified);
  if (dataset.table_lifetime) {
    resource["defaultTableExpirationMs"] = std::to_string(*dataset.table_lifetime);
  }
  return resource;
}

HttpResponse Change(const Call& call, bool keeps_the_rest) {
  const JsonValue patch = call.Body();
  Transaction transaction = call.store.Begin(Access::kWrite);
  const Dataset before = transaction.GetDataset(call.dataset());
  call.CheckEtag(EtagOf(before));
  JsonValue resource = Resource(before);
  if (!keeps_the_rest) {
    resource = {{"datasetReference", resource["datasetReference"]}, {"location", before.location}};
  }
  resource.merge_patch(patch);
  Dataset dataset = before;
  ReadDatasetResource(resource, call.project(), dataset);
  if (dataset.name.ToString() != before.name.ToString() ||
      !absl::EqualsIgnoreCase(dataset.location, before.location)) {
    throw Invalid("A dataset's name and location cannot change");
  }
  transaction.SaveDataset(dataset);
  transaction.Commit();
  return Reply(Resource(dataset));
}

}  // namespace

HttpResponse InsertDataset(const Call& call) {
  Dataset dataset;
  ReadDatasetResource(call.Body(), call.project(), dataset);
  Transaction transaction = call.store.Begin(Access::kWrite);
  if (transaction.FindDataset(dataset.name)) {
    throw AlreadyExists("Dataset " + dataset.name.ToString());
  }
  transaction.SaveDataset(dataset);
  transaction.Commit();
  return Reply(Resource(dataset));
}

HttpResponse GetDataset(const Call& call) {
  return Reply(Resource(call.store.Begin(Access::kRead).GetDataset(call.dataset())));
}

HttpResponse ListDatasets(const Call& call) {
  const auto fetch = [&](const std::string& after, std::int64_t count) {
    return call.store.Begin(Access::kRead)
        .ListDatasets(call.project(), call.Flag("all"), after, count);
  };
  return ReplyWithListing(
      call, "bigquery#datasetList", "datasets", fetch,
      [](const Dataset& it) { return it.name.dataset; },
      [](const Dataset& it) { return Resource(it); });
}

HttpResponse PatchDataset(const Call& call) { return Change(call, /*keeps_the_rest=*/true); }
HttpResponse UpdateDataset(const Call& call) { return Change(call, /*keeps_the_rest=*/false); }

HttpResponse DeleteDataset(const Call& call) {
  Transaction transaction = call.store.Begin(Access::kWrite);
  DropDataset(transaction, call.dataset(), call.Flag("deleteContents"));
  transaction.Commit();
  call.store.CollectGarbage();
  return {.status = 204};
}

}  // namespace joist::warehouse::methods
