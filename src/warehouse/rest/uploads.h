#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "warehouse/rest/http.h"

namespace joist::warehouse {

struct Call;

/// Resumable uploads. They last for a day, and no longer than the server. Thread-safe.
class Uploads {
 public:
  /// Takes the job, and answers with the URL that its file goes to.
  HttpResponse Start(const Call& call);
  /// Takes a part of the file, or says how much has arrived. The last part starts the job.
  HttpResponse Continue(const Call& call);

 private:
  struct Upload;

  std::shared_ptr<Upload> Find(const std::string& id);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Upload>> uploads_;
};

}  // namespace joist::warehouse
