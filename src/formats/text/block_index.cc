#include "formats/text/block_index.h"

#include <arrow/io/interfaces.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "formats/text/scan.h"
#include "joist/values/error.h"
#include "values/arrow_bridge.h"

namespace joist::formats {

BlockIndex::BlockIndex(std::string name, Open open, std::int64_t size, RecordLayout records,
                       std::int64_t block_bytes)
    : name_(std::move(name)),
      open_(std::move(open)),
      size_(size),
      framing_(records.framing),
      first_record_(static_cast<std::int64_t>(records.preamble_bytes)),
      block_bytes_(block_bytes),
      starts_(first_record_ / block_bytes + 1, first_record_) {}

std::int64_t BlockIndex::EndOf(std::int64_t block) const {
  return std::min(size_, (block + 1) * block_bytes_);
}

ReadBytes BlockIndex::ReaderAt(arrow::io::RandomAccessFile& file, std::int64_t offset) const {
  return [this, &file, offset](char* out, std::size_t most) mutable -> std::size_t {
    const std::int64_t size = std::min(static_cast<std::int64_t>(most), size_ - offset);
    if (Unwrap(file.ReadAt(offset, size, out), name_) != size) {
      throw Error(name_ + ": the file became shorter while it was being read");
    }
    offset += size;
    return size;
  };
}

std::optional<Chunk> BlockIndex::Read(arrow::io::RandomAccessFile& file, std::int64_t block,
                                      ChunkBuffer& buffer) {
  if (EndOf(block) <= first_record_) return std::nullopt;
  if (framing_.delimiter == '\0') return ReadLines(file, block, buffer);
  for (std::int64_t start; (start = NearestStart(block)) < EndOf(block);) {
    Chunk chunk = ReadQuoted(file, start, buffer);
    if (start >= block * block_bytes_) return chunk;
  }
  return std::nullopt;
}

std::optional<Chunk> BlockIndex::ReadLines(arrow::io::RandomAccessFile& file, std::int64_t block,
                                           ChunkBuffer& buffer) {
  // A later block starts a byte early, to see whether a line ends just before it.
  const bool is_first = block * block_bytes_ <= first_record_;
  const std::int64_t offset = is_first ? first_record_ : block * block_bytes_ - 1;
  const std::size_t last = EndOf(block) - 1 - offset;
  const ReadBytes read = ReaderAt(file, offset);
  buffer.Clear();
  std::size_t from = 0;
  if (!is_first) {
    buffer.FillTo(last, read);
    from = buffer.text().find(framing_.line_end) + 1;
    if (from == 0) return std::nullopt;
  }
  ChunkStart start = StartAt(offset + static_cast<std::int64_t>(from));
  const std::size_t end = buffer.FillRecords(from, last, read, framing_, start);
  return Chunk{buffer.text().substr(from, end - from), std::move(start)};
}

Chunk BlockIndex::ReadQuoted(arrow::io::RandomAccessFile& file, std::int64_t offset,
                             ChunkBuffer& buffer) {
  ChunkStart start = StartAt(offset);
  buffer.Clear();
  const std::size_t size = buffer.FillRecords(0, EndOf(offset / block_bytes_) - 1 - offset,
                                              ReaderAt(file, offset), framing_, start);
  const std::int64_t next = offset + static_cast<std::int64_t>(size);
  const std::size_t known_blocks = next / block_bytes_ + 1;
  const std::lock_guard lock(starts_mutex_);
  starts_.resize(std::max(starts_.size(), known_blocks), next);
  return {buffer.text().substr(0, size), std::move(start)};
}

std::int64_t BlockIndex::NearestStart(std::int64_t block) {
  const std::lock_guard lock(starts_mutex_);
  return starts_[std::min<std::size_t>(block, starts_.size() - 1)];
}

ChunkStart BlockIndex::StartAt(std::int64_t offset) {
  return {name_, [self = shared_from_this(), offset,
                  line = std::make_shared<std::atomic<std::int64_t>>(0)] {
            if (*line == 0) *line = self->LineAt(offset);
            return line->load();
          }};
}

std::int64_t BlockIndex::LineAt(std::int64_t offset) {
  const auto file = open_();
  ChunkBuffer buffer;
  const auto count_lines = [&](std::size_t block, std::int64_t bytes) {
    buffer.Clear();
    buffer.FillTo(bytes, ReaderAt(*file, static_cast<std::int64_t>(block) * block_bytes_));
    return CountByte(buffer.text(), framing_.line_end);
  };
  const std::size_t block = offset / block_bytes_;
  const std::lock_guard lock(lines_mutex_);
  while (lines_.size() <= block) {
    lines_.push_back(lines_.back() + count_lines(lines_.size() - 1, block_bytes_));
  }
  return lines_[block] + count_lines(block, offset % block_bytes_);
}

}  // namespace joist::formats
