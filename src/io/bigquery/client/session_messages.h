#pragma once

#include <google/cloud/bigquery/storage/v1/storage.pb.h>

#include "io/bigquery/client/read_api.h"

// The messages of CreateReadSession, whether they go over gRPC or to the embedded warehouse.
namespace joist::bigquery {

namespace api = google::cloud::bigquery::storage::v1;

api::CreateReadSessionRequest ToMessage(const SessionRequest& request);
ReadSession FromMessage(const api::ReadSession& created);

}  // namespace joist::bigquery
