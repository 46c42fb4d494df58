#include "formats/parquet/chunk_encoder.h"

#include <arrow/buffer.h>
#include <arrow/util/compression.h>

#include <bit>

#include "values/arrow_bridge.h"

namespace joist::formats {
namespace {

constexpr std::size_t kPageBytes = std::size_t{128} << 10;  // stays in the processor's cache

struct Policy {
  std::size_t most_distinct;
  double worst_ratio;  // of compressed to raw size
};

Policy PolicyFor(ParquetTuning tuning) {
  return tuning == ParquetTuning::kFast ? Policy{8192, 0.2} : Policy{32'768, 0.9};
}

arrow::util::Codec& Snappy() {
  static const auto codec = Unwrap(arrow::util::Codec::Create(arrow::Compression::SNAPPY));
  return *codec;
}

// A chunk has one codec, so a page that is not worth compressing is stored as a Snappy stream of
// one literal. Its header goes in front of the body, in this much room.
constexpr std::int64_t kLiteralHeaderRoom = 10;

std::shared_ptr<arrow::Buffer> FrameAsLiteral(const std::shared_ptr<arrow::Buffer>& page) {
  const auto size = static_cast<std::uint32_t>(page->size() - kLiteralHeaderRoom);
  char header[kMaxVarintBytes + 5];
  char* end = WriteVarint(size, header);
  *end++ = static_cast<char>(63 << 2);  // a literal whose length, less one, takes four bytes
  const std::uint32_t last = size - 1;
  std::memcpy(end, &last, sizeof(last));
  const std::int64_t length = end + sizeof(last) - header;
  std::memcpy(page->mutable_data() + kLiteralHeaderRoom - length, header, length);
  return arrow::SliceBuffer(page, kLiteralHeaderRoom - length);
}

void WriteLevels(std::span<const std::uint8_t> levels, std::uint8_t highest, ColumnBuffer& out) {
  if (highest == 0) return;
  out.Push(std::uint32_t{0});
  const std::size_t start = out.size();
  AppendHybrid(levels, std::bit_width(highest), out);
  const auto length = static_cast<std::uint32_t>(out.size() - start);
  std::memcpy(out.data() + start - sizeof(length), &length, sizeof(length));
}

}  // namespace

ChunkEncoder::ChunkEncoder(const parquet::ColumnDescriptor& column, ParquetTuning tuning)
    : max_definition_(static_cast<std::uint8_t>(column.max_definition_level())),
      max_repetition_(static_cast<std::uint8_t>(column.max_repetition_level())),
      is_bool_(column.physical_type() == parquet::Type::BOOLEAN),
      tuning_(tuning),
      uses_dictionary_(!is_bool_) {}

void ChunkEncoder::Append(const LeafRows& rows) {
  if (uses_dictionary_ && !AppendIndexes(rows)) {
    uses_dictionary_ = false;
    EndPage();
    if (chunk_->indexed_values == 0) chunk_->dictionary = {};
  }
  if (!uses_dictionary_) AppendPlain(rows.column, rows.present, chunk_->plain);
  AppendLevels(rows);
  if (pending_bytes() >= kPageBytes) EndPage();
}

bool ChunkEncoder::AppendIndexes(const LeafRows& rows) {
  // Gives up early on a column whose values hardly repeat.
  constexpr std::size_t kFairTrial = 1024;
  const std::size_t values = chunk_->indexed_values + rows.present.size();
  const std::size_t most =
      std::min(PolicyFor(tuning_).most_distinct, std::max(kFairTrial, values - values / 8));
  if (!chunk_->dictionary.Encode(rows.column, rows.present, most, chunk_->indexes)) return false;
  chunk_->indexed_values = values;
  return true;
}

void ChunkEncoder::AppendLevels(const LeafRows& rows) {
  Chunk& chunk = *chunk_;
  if (!rows.definition.empty()) {
    chunk.definition.resize(chunk.entries, max_definition_);
    chunk.definition.insert(chunk.definition.end(), rows.definition.begin(), rows.definition.end());
  }
  chunk.repetition.insert(chunk.repetition.end(), rows.repetition.begin(), rows.repetition.end());
  chunk.entries += std::max(rows.definition.size(), rows.present.size());
}

std::size_t ChunkEncoder::pending_bytes() const {
  return chunk_->plain.size() + chunk_->indexes.size() * sizeof(std::uint16_t) +
         chunk_->definition.size() + chunk_->repetition.size();
}

std::size_t ChunkEncoder::bytes() const {
  return chunk_->page_bytes + chunk_->dictionary.bytes() + pending_bytes();
}

void ChunkEncoder::WritePageBody(ColumnBuffer& out) {
  Chunk& chunk = *chunk_;
  if (max_definition_ > 0) chunk.definition.resize(chunk.entries, max_definition_);
  WriteLevels(chunk.repetition, max_repetition_, out);
  WriteLevels(chunk.definition, max_definition_, out);
  const std::span plain(reinterpret_cast<const std::uint8_t*>(chunk.plain.data()),
                        chunk.plain.size());
  if (!chunk.indexes.empty()) {
    const int width = std::max<int>(1, std::bit_width(chunk.dictionary.size() - 1));
    out.Push(static_cast<std::uint8_t>(width));
    AppendHybrid<std::uint16_t>(chunk.indexes, width, out);
  } else if (is_bool_) {
    AppendPacked(plain, 1, out);
  } else if (!plain.empty()) {
    std::memcpy(out.Reserve(plain.size()), plain.data(), plain.size());
    out.Advance(plain.size());
  }
}

// Null where it gains too little.
std::shared_ptr<arrow::Buffer> ChunkEncoder::Compress(const arrow::Buffer& body) {
  constexpr int kPagesBetweenTrials = 32;
  if (pages_until_compression_-- > 0) return nullptr;
  const auto room =
      Unwrap(arrow::AllocateBuffer(Snappy().MaxCompressedLen(body.size(), body.data())));
  const std::int64_t size =
      Unwrap(Snappy().Compress(body.size(), body.data(), room->size(), room->mutable_data()));
  const bool pays = static_cast<double>(size) <=
                    static_cast<double>(body.size()) * PolicyFor(tuning_).worst_ratio;
  pages_until_compression_ = pays ? 0 : kPagesBetweenTrials;
  return size < body.size() ? Unwrap(room->CopySlice(0, size)) : nullptr;
}

void ChunkEncoder::EndPage() {
  Chunk& chunk = *chunk_;
  if (chunk.entries == 0) return;
  ColumnBuffer body;
  // Room for the usual page, so that it is allocated once and holds little that is unused.
  const std::size_t index_bytes =
      chunk.indexes.size() * std::bit_width(chunk.dictionary.size()) / 8;
  body.Reserve(chunk.plain.size() / (is_bool_ ? 8 : 1) + index_bytes +
               chunk.definition.size() * std::bit_width(max_definition_) / 8 +
               chunk.repetition.size() * std::bit_width(max_repetition_) / 8 + 128);
  body.Advance(kLiteralHeaderRoom);
  WritePageBody(body);
  const std::shared_ptr<arrow::Buffer> page = body.Finish();
  const std::shared_ptr<arrow::Buffer> raw = arrow::SliceBuffer(page, kLiteralHeaderRoom);
  std::shared_ptr<arrow::Buffer> stored = Compress(*raw);
  chunk.page_bytes += stored ? stored->capacity() : page->capacity();
  if (!stored) stored = FrameAsLiteral(page);

  using parquet::Encoding;
  chunk.pages.emplace_back(stored, static_cast<std::int32_t>(chunk.entries),
                           chunk.indexes.empty() ? Encoding::PLAIN : Encoding::RLE_DICTIONARY,
                           Encoding::RLE, Encoding::RLE, raw->size());
  chunk.entries = 0;
  chunk.definition.clear();
  chunk.repetition.clear();
  chunk.indexes.clear();
  chunk.plain.Truncate(0);
}

void ChunkEncoder::EndChunk() {
  EndPage();
  chunk_->plain = {};  // at once, or a wide table holds every value twice
}

void ChunkEncoder::WriteTo(parquet::PageWriter& writer) {
  const std::unique_ptr<Chunk> chunk = std::exchange(chunk_, std::make_unique<Chunk>());
  const auto distinct = static_cast<std::int32_t>(chunk->dictionary.size());
  if (distinct > 0) {
    writer.WriteDictionaryPage(
        {chunk->dictionary.plain().Finish(), distinct, parquet::Encoding::PLAIN});
  }
  for (const parquet::DataPageV1& page : chunk->pages) writer.WriteDataPage(page);
  writer.Close(distinct > 0, /*fallback=*/distinct > 0 && !uses_dictionary_);
  // The row groups of a wide table end before a trial does.
  if (chunk->dictionary.size() > std::max<std::size_t>(8, chunk->indexed_values / 2)) {
    uses_dictionary_ = false;
  }
}

}  // namespace joist::formats
