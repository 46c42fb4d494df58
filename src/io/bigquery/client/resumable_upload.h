#pragma once

#include <arrow/io/type_fwd.h>

#include <string>

#include "io/bigquery/client/http_client.h"
#include "io/bigquery/client/retry.h"

namespace joist::bigquery {

/// Sends `file` by Google's resumable protocol, in a session that `start` opens, and returns the
/// body of the last reply. A broken chunk is resumed where the server says. A session that cannot
/// be opened or is lost is a transient ServiceError: start again.
std::string UploadResumably(HttpClient& http, const RetryPolicy& retry, const HttpRequest& start,
                            arrow::io::RandomAccessFile& file);

}  // namespace joist::bigquery
