#include "warehouse/rest/multipart.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>

#include "warehouse/rest/call.h"

namespace joist::warehouse {
namespace {

constexpr std::size_t kNowhere = std::string::npos;

std::string BoundaryOf(const std::string& content_type) {
  constexpr std::string_view kKey = "boundary=";
  const std::string lowered = absl::AsciiStrToLower(content_type);
  const std::size_t key = lowered.find(kKey);
  if (!lowered.starts_with("multipart/related") || key == kNowhere) {
    throw Invalid("A multipart upload needs a Content-Type of multipart/related with a boundary");
  }
  const std::string value = content_type.substr(key + kKey.size());
  return value.starts_with('"') ? value.substr(1, value.find('"', 1) - 1)
                                : value.substr(0, value.find_first_of("; "));
}

// The body is a sequence of sections, each ended by a known text. cpp-httplib's parser is offered
// only for form-data that is not packed with gzip, and keeps a preamble of any size in memory.
class MultipartReader {
 public:
  MultipartReader(const std::string& boundary, const std::filesystem::path& file)
      : delimiter_("\r\n--" + boundary), file_(file, O_WRONLY | O_CREAT | O_EXCL) {}

  void Feed(std::string_view piece) {
    unread_ += piece;
    while (section_ != kEpilogue) {
      const bool in_headers = section_ == kJobHeaders || section_ == kFileHeaders;
      const std::string_view terminator = in_headers ? std::string_view("\r\n\r\n") : delimiter_;
      const std::size_t end = unread_.find(terminator);
      if (end == kNowhere) {  // the terminator may straddle two pieces
        Take(unread_.size() - std::min(unread_.size(), terminator.size()));
        return;
      }
      Take(end);
      unread_.erase(0, terminator.size());
      ++section_;
    }
    unread_.resize(std::min<std::size_t>(unread_.size(), 2));
  }

  std::string Finish() {
    if (section_ != kEpilogue || unread_ != "--") {
      throw Invalid("A multipart upload needs exactly two parts: the job, then the file");
    }
    return std::move(job_);
  }

 private:
  enum Section { kPreamble, kJobHeaders, kJob, kFileHeaders, kFile, kEpilogue };

  void Take(std::size_t bytes) {
    if (section_ == kFile) file_.Write({unread_.data(), bytes});
    if (section_ == kJob) job_.append(unread_, 0, bytes);
    if (job_.size() > kMaxRequestBytes) throw Invalid("The job is larger than 10 MB");
    unread_.erase(0, bytes);
  }

  const std::string delimiter_;
  const OpenFile file_;
  int section_ = kPreamble;
  std::string unread_ = "\r\n";  // which the first delimiter may lack
  std::string job_;
};

}  // namespace

std::string ReceiveMultipart(const HttpRequest& request, const std::filesystem::path& file) {
  MultipartReader reader(BoundaryOf(request.header("Content-Type")), file);
  request.read_body([&](std::string_view piece) { reader.Feed(piece); });
  return reader.Finish();
}

}  // namespace joist::warehouse
