#pragma once

#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/schema.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "formats/parquet/parquet_writer.h"
#include "formats/parquet/shredder.h"
#include "formats/parquet/value_encoding.h"

namespace joist::formats {

/// Turns one leaf column into pages, a row group at a time. It uses a dictionary while values
/// repeat, and Snappy while that pays. Arrow's own encoders take several times as long.
class ChunkEncoder {
 public:
  ChunkEncoder(const parquet::ColumnDescriptor& column, ParquetTuning tuning);

  void Append(const LeafRows& rows);

  /// The memory that the chunk takes so far.
  std::size_t bytes() const;

  /// Turns the values held into the last page.
  void EndChunk();

  /// After EndChunk: hands over the chunk and starts the next.
  void WriteTo(parquet::PageWriter& writer);

 private:
  struct Chunk {
    Dictionary dictionary;
    std::size_t indexed_values = 0;
    std::vector<parquet::DataPageV1> pages;
    std::size_t page_bytes = 0;

    // The page under way. It has indexes or plain values, never both.
    std::size_t entries = 0;
    std::vector<std::uint8_t> definition;  // empty while every value is present
    std::vector<std::uint8_t> repetition;
    std::vector<std::uint16_t> indexes;
    ColumnBuffer plain;
  };

  bool AppendIndexes(const LeafRows& rows);
  void AppendLevels(const LeafRows& rows);
  std::size_t pending_bytes() const;
  void EndPage();
  void WritePageBody(ColumnBuffer& out);
  std::shared_ptr<arrow::Buffer> Compress(const arrow::Buffer& body);

  std::uint8_t max_definition_;
  std::uint8_t max_repetition_;
  bool is_bool_;
  ParquetTuning tuning_;
  bool uses_dictionary_;
  int pages_until_compression_ = 0;
  std::unique_ptr<Chunk> chunk_ = std::make_unique<Chunk>();
};

}  // namespace joist::formats
