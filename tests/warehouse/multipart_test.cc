#include "warehouse/rest/multipart.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>

#include "support/scratch_folder.h"
#include "warehouse/api_error.h"

namespace joist::warehouse {
namespace {

// Returns the job and the file of a body that arrives in pieces of the given size.
std::pair<std::string, std::string> Receive(const std::string& body, std::size_t piece) {
  const ScratchFolder scratch;
  const HttpRequest request{
      .header = [](const std::string&) { return "multipart/related; boundary=\"==b==\""; },
      .read_body =
          [&](const auto& consume) {
            for (std::size_t at = 0; at < body.size(); at += piece) consume(body.substr(at, piece));
          }};
  const std::string job = ReceiveMultipart(request, scratch.path() / "file");
  std::ifstream file(scratch.path() / "file");
  return {job, {std::istreambuf_iterator<char>(file), {}}};
}

const std::string kStart = "--==b==\r\nContent-Type: application/json\r\n\r\n{}\r\n--==b==\r\n\r\n";

TEST(MultipartTest, PiecesMayEndAnywhere) {
  for (const std::string file : {"", "\r\n\r\nrows\r\n--==b=\r\n"}) {
    const std::string body = kStart + file + "\r\n--==b==--\r\n";
    for (std::size_t piece = 1; piece <= body.size(); ++piece) {
      EXPECT_EQ(Receive(body, piece), std::pair(std::string("{}"), file));
    }
  }
}

TEST(MultipartTest, ABodyThatIsCutShortOrHasAThirdPartIsRefused) {
  EXPECT_THROW(Receive(kStart + "rows", 7), ApiError);
  EXPECT_THROW(Receive(kStart + "rows\r\n--==b==\r\n\r\nmore\r\n--==b==--", 7), ApiError);
}

}  // namespace
}  // namespace joist::warehouse
