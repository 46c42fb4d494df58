#include "joist/io/files/custom.h"

#include <array>
#include <fstream>

#include "formats/text/text_stream.h"
#include "io/files/file_system.h"

namespace joist::files::internal {
namespace {

class DecompressedStream final : private std::streambuf, public std::istream {
 public:
  explicit DecompressedStream(const InputFile& file)
      : std::istream(this), input_(OpenStream(file), file.name) {
    exceptions(badbit);
  }

 private:
  std::streambuf::int_type underflow() override {
    using Traits = std::streambuf::traits_type;
    const std::size_t size = input_.Read(buffer_.data(), buffer_.size());
    setg(buffer_.data(), buffer_.data(), buffer_.data() + size);
    return size == 0 ? Traits::eof() : Traits::to_int_type(buffer_[0]);
  }

  formats::TextStream input_;
  std::array<char, 64 << 10> buffer_;
};

}  // namespace

std::unique_ptr<std::istream> OpenDecompressed(const InputFile& file) {
  return std::make_unique<DecompressedStream>(file);
}

std::unique_ptr<std::istream> OpenAt(const InputFile& file, std::int64_t offset) {
  auto in = std::make_unique<std::ifstream>(file.path, std::ios::binary);
  if (!in->seekg(offset)) ThrowSystemError(file.name);
  in->exceptions(std::ios::badbit);
  return in;
}

void ReadNaming(const InputFile& file, const std::function<void()>& read) {
  try {
    read();
  } catch (const joist::internal::StepError&) {
    throw;
  } catch (const std::exception& error) {
    if (std::string_view(error.what()).starts_with(file.name)) throw;
    throw Error(file.name + ": " + error.what());
  }
}

}  // namespace joist::files::internal
