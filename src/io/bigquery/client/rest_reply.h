#pragma once

#include <string>
#include <string_view>

#include "io/bigquery/client/http_client.h"
#include "io/bigquery/client/retry.h"

namespace joist::bigquery {

inline constexpr const char* kJsonContent = "Content-Type: application/json";

/// Whether BigQuery's `reason` for a failed request or job is one that passes with time.
bool IsPassingReason(std::string_view reason);

/// Throws ServiceError, with the service's message, unless the status is 2xx.
void CheckReply(const HttpResponse& response);

}  // namespace joist::bigquery
