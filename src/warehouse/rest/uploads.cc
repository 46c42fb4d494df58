#include "warehouse/rest/uploads.h"

#include <absl/strings/strip.h>
#include <fcntl.h>

#include <nlohmann/json.hpp>
#include <system_error>

#include "values/random_id.h"
#include "warehouse/rest/call.h"
#include "warehouse/rest/multipart.h"

namespace joist::warehouse {
namespace {

constexpr std::int64_t kChunkUnit = 256 << 10;

// `bytes FIRST-LAST/TOTAL`, with a star for a part that is absent or a total that is not yet known.
struct ContentRange {
  std::optional<std::int64_t> first;
  std::optional<std::int64_t> end;
  std::optional<std::int64_t> total;
};

ContentRange ParseContentRange(std::string_view text) {
  const std::size_t slash = text.find('/');
  std::string_view part = text.substr(0, slash);
  if (slash == std::string_view::npos || !absl::ConsumePrefix(&part, "bytes ")) {
    throw Invalid("Invalid Content-Range: " + std::string(text));
  }
  ContentRange range;
  if (const std::string_view total = text.substr(slash + 1); total != "*") {
    range.total = ParseCount(total, "Content-Range");
  }
  if (part != "*" && part != "0--1") {
    const std::size_t dash = part.find('-');
    range.first = ParseCount(part.substr(0, dash), "Content-Range");
    range.end = ParseCount(part.substr(dash + 1), "Content-Range") + 1;
  }
  return range;
}

HttpResponse Incomplete(const HttpRequest& request, std::int64_t received) {
  HttpResponse response{.status = 308};
  if (request.header("X-GUploader-No-308") == "yes") {  // as Google's Go client asks
    response = {.status = 200, .headers = {{"X-Http-Status-Code-Override", "308"}}};
  }
  if (received > 0) response.headers["Range"] = "bytes=0-" + std::to_string(received - 1);
  return response;
}

}  // namespace

struct Uploads::Upload {
  // Keeps those bytes of the body, which starts at `position`, that have not arrived before.
  void Receive(const HttpRequest& request, std::int64_t position) {
    if (position > received) {
      throw Invalid("The upload has " + std::to_string(received) + " bytes, and cannot go on at " +
                    std::to_string(position));
    }
    const OpenFile output(file->path(), O_WRONLY | O_CREAT | O_APPEND);
    request.read_body([&](std::string_view piece) {
      const std::int64_t known = std::min(received - position, std::ssize(piece));
      output.Write(piece.substr(known));
      position += std::ssize(piece);
      received += std::ssize(piece) - known;
    });
  }

  std::mutex mutex;
  const std::int64_t started = Now();
  JsonValue job;
  std::shared_ptr<const TemporaryPath> file;  // null once the upload has ended or failed
  std::int64_t received = 0;
  std::optional<HttpResponse> outcome;  // for a client that missed it
};

HttpResponse Uploads::Start(const Call& call) {
  const auto upload = std::make_shared<Upload>();
  upload->job = call.Body();
  upload->file = std::make_shared<TemporaryPath>(call.store.NewScratchPath());
  const std::string id = RandomId();
  const std::lock_guard lock(mutex_);
  std::erase_if(uploads_, [&](const auto& old) { return old.second->started + kDay < Now(); });
  uploads_[id] = upload;
  return {.headers = {{"Location", "http://" + call.http.header("Host") + call.http.path +
                                       "?uploadType=resumable&upload_id=" + id}}};
}

std::shared_ptr<Uploads::Upload> Uploads::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = uploads_.find(id);
  if (found == uploads_.end()) throw NotFound("Upload " + id);
  return found->second;
}

HttpResponse Uploads::Continue(const Call& call) {
  const std::shared_ptr<Upload> upload = Find(call.Text("upload_id"));
  const std::lock_guard lock(upload->mutex);
  if (upload->outcome) return *upload->outcome;
  if (!upload->file) throw NotFound("Upload " + call.Text("upload_id"));

  const std::string header = call.http.header("Content-Range");
  const ContentRange range = header.empty() ? ContentRange{.first = 0} : ParseContentRange(header);
  if (range.end && range.end != range.total && *range.end % kChunkUnit != 0) {
    throw Invalid("Every part of an upload but the last must be a multiple of 262144 bytes");
  }
  try {
    upload->Receive(call.http, range.first.value_or(upload->received));
  } catch (const std::system_error&) {
    upload->file.reset();  // or it would keep the disk full
    throw;
  }
  if (range.total && upload->received > *range.total) {
    throw Invalid("The upload has more bytes than its Content-Range says");
  }
  if (!header.empty() && range.total != upload->received) {
    return Incomplete(call.http, upload->received);
  }
  upload->outcome = methods::InsertJob(call, upload->job, std::exchange(upload->file, nullptr));
  return *upload->outcome;
}

HttpResponse methods::UploadJob(const Call& call) {
  if (!call.Text("upload_id").empty()) return call.uploads.Continue(call);
  const std::string type = call.Text("uploadType");
  if (type == "resumable") return call.uploads.Start(call);
  if (type != "multipart") throw Unsupported("\"" + type + "\" as uploadType");
  auto file = std::make_shared<const TemporaryPath>(call.store.NewScratchPath());
  const JsonValue job = ParseObject(ReceiveMultipart(call.http, file->path()));
  return InsertJob(call, job, std::move(file));
}

}  // namespace joist::warehouse
