#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <cstdint>
#include <memory>

namespace joist::formats {

/// An Arrow stream made from one function. What it holds is released when it is destroyed.
class ForwardInput : public arrow::io::InputStream {
 public:
  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) final {
    ARROW_ASSIGN_OR_RAISE(size, ReadNext(size, static_cast<char*>(out)));
    position_ += size;
    return size;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) final {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size));
    ARROW_ASSIGN_OR_RAISE(size, Read(size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(size));
    return buffer;
  }

  arrow::Result<std::int64_t> Tell() const final { return position_; }
  bool closed() const final { return closed_; }
  arrow::Status Close() final {
    closed_ = true;
    return arrow::Status::OK();
  }

 private:
  /// Gives fewer than `size` bytes only at the end.
  virtual arrow::Result<std::int64_t> ReadNext(std::int64_t size, char* out) = 0;

  std::int64_t position_ = 0;
  bool closed_ = false;
};

}  // namespace joist::formats
