#include "io/bigquery/client/resumable_upload.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <algorithm>
#include <cstdint>

#include "io/bigquery/client/rest_reply.h"
#include "values/arrow_bridge.h"

namespace joist::bigquery {
namespace {

constexpr std::int64_t kChunkBytes = 16 << 20;  // must be a multiple of 256 KiB
constexpr long kResumeIncomplete = 308;

/// How much the server holds, by its header `Range: bytes=0-LAST`.
std::int64_t BytesHeld(const HttpResponse& response) {
  std::int64_t last = 0;
  return absl::SimpleAtoi(response.range.substr(response.range.find('-') + 1), &last) ? last + 1
                                                                                      : 0;
}

/// With no bytes, this asks how far the upload has come.
HttpResponse SendChunk(HttpClient& http, const std::string& session, std::string_view bytes,
                       std::int64_t offset, std::int64_t total) {
  const std::string range =
      bytes.empty() ? "*" : absl::StrCat(offset, "-", offset + std::ssize(bytes) - 1);
  HttpResponse response =
      http.Send({.method = "PUT",
                 .path = session,
                 .body = bytes,
                 .headers = {absl::StrCat("Content-Range: bytes ", range, "/", total),
                             "Content-Type: application/octet-stream"}});
  const bool lost = response.status == 404 || response.status == 410;
  if (response.status != kResumeIncomplete && !lost) CheckReply(response);
  return response;
}

}  // namespace

std::string UploadResumably(HttpClient& http, const RetryPolicy& retry, const HttpRequest& start,
                            arrow::io::RandomAccessFile& file) {
  const std::int64_t total = Unwrap(file.GetSize());
  const HttpResponse opened = http.Send(start);
  CheckReply(opened);
  if (opened.location.empty()) throw Error("BigQuery gave no address for an upload");

  Backoff backoff(retry);
  std::int64_t held = 0;
  for (bool held_is_known = true;;) {
    const auto chunk =
        Unwrap(file.ReadAt(held, held_is_known ? std::min(kChunkBytes, total - held) : 0));
    HttpResponse response;
    try {
      response = SendChunk(http, opened.location, std::string_view(*chunk), held, total);
    } catch (const ServiceError& error) {
      if (error.kind() != ServiceError::Kind::kTransient) throw;
      backoff.WaitOrThrow(error);
      held_is_known = false;
      continue;
    }
    if (response.status < kResumeIncomplete) return std::move(response.body);
    if (response.status > kResumeIncomplete) {
      throw ServiceError(ServiceError::Kind::kTransient, "BigQuery lost an upload");
    }
    const std::int64_t before = std::exchange(held, std::min(BytesHeld(response), total));
    if (held > before) {
      backoff.Reset();
    } else if (held_is_known) {
      backoff.WaitOrThrow({ServiceError::Kind::kTransient, "an upload made no progress"});
    }
    held_is_known = true;
  }
}

}  // namespace joist::bigquery
