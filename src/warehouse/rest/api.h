#pragma once

#include "warehouse/jobs/jobs.h"
#include "warehouse/rest/http.h"
#include "warehouse/rest/uploads.h"

namespace joist::warehouse {

/// BigQuery's REST API, version 2. Thread-safe.
class RestApi {
 public:
  /// An embedded API loads staged files. Any other refuses them, and requests from web pages.
  RestApi(Store& store, bool embedded)
      : store_(store), jobs_(store, embedded), embedded_(embedded) {}

  HttpResponse Handle(const HttpRequest& request) noexcept;

  /// Cancels the running jobs, so that requests that wait for them return.
  void StopJobs() { jobs_.StopAll(); }

 private:
  HttpResponse Dispatch(const HttpRequest& request);

  Store& store_;
  Jobs jobs_;
  Uploads uploads_;
  const bool embedded_;
};

}  // namespace joist::warehouse
