#include "formats/parquet/parquet_writer.h"

#include <arrow/io/interfaces.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "formats/parquet/chunk_encoder.h"
#include "formats/parquet/schema_key.h"
#include "joist/values/error.h"
#include "values/arrow_bridge.h"

namespace joist::formats {
namespace {

// Gathers small writes and counts bytes, so that the sink may be a pipe. Unlike Arrow's buffered
// stream it never closes the sink, which could publish half a file. Failures throw Error.
class Output : public arrow::io::OutputStream {
 public:
  Output(std::shared_ptr<arrow::io::OutputStream> sink, std::string name)
      : sink_(std::move(sink)), name_(std::move(name)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    constexpr std::int64_t kGathered = std::int64_t{64} << 10;
    position_ += size;
    if (size < kGathered) held_.append(static_cast<const char*>(data), size);
    if (size >= kGathered || std::ssize(held_) >= kGathered) Drain();
    if (size >= kGathered) Check(sink_->Write(data, size), name_);
    return arrow::Status::OK();
  }

  void Drain() {
    Check(sink_->Write(held_.data(), std::ssize(held_)), name_);
    held_.clear();
  }

  arrow::Result<std::int64_t> Tell() const override { return position(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  std::int64_t position() const { return position_; }

 private:
  std::shared_ptr<arrow::io::OutputStream> sink_;
  std::string name_;
  std::string held_;
  std::atomic<std::int64_t> position_ = 0;
};

struct RowGroup {
  std::vector<ChunkEncoder> chunks;
  std::int64_t rows = 0;
};

}  // namespace

class ParquetWriter::Impl {
 public:
  Impl(SchemaPtr schema, std::shared_ptr<arrow::io::OutputStream> sink,
       ParquetWriterOptions options)
      : schema_(std::move(schema)),
        options_(std::move(options)),
        output_(std::make_shared<Output>(std::move(sink), options_.name)) {
    if (schema_->fields.empty()) throw Error(options_.name + ": Parquet needs at least one column");
    const auto properties = parquet::WriterProperties::Builder()
                                .compression(arrow::Compression::SNAPPY)
                                ->created_by("joist")
                                ->build();
    Check(parquet::arrow::ToParquetSchema(ToArrow(*schema_).get(), *properties, &layout_),
          options_.name);
    footer_ = parquet::FileMetaDataBuilder::Make(layout_.get(), properties);
    // The footer stays in memory, and grows by about a kilobyte for each column of each row group.
    group_bytes_ = options_.row_group_bytes * std::clamp(layout_->num_columns() / 400, 1, 3);
    Check(output_->Write("PAR1", 4));
  }

  void Write(const RowBatch& batch) {
    if (batch.schema() != schema_ && !ToArrow(*batch.schema())->Equals(*ToArrow(*schema_))) {
      throw Error(options_.name + ": the rows do not have the file's schema");
    }
    constexpr std::int64_t kSliceRows = 8192;
    RowGroup group = BorrowGroup();
    for (std::int64_t first = 0; first < batch.size(); first += kSliceRows) {
      const std::int64_t end = std::min(batch.size(), first + kSliceRows);
      auto chunk = group.chunks.begin();
      std::size_t bytes = 0;
      Shred(batch.columns(), static_cast<std::int32_t>(first), static_cast<std::int32_t>(end),
            [&](const LeafRows& leaf) {
              chunk->Append(leaf);
              bytes += (chunk++)->bytes();
            });
      group.rows += end - first;
      if (bytes >= group_bytes_ || group.rows >= kMostRowsInGroup) WriteGroup(group);
    }
    rows_ += batch.size();
    const std::scoped_lock lock(idle_mutex_);
    idle_.push_back(std::move(group));
  }

  void Close() {
    for (RowGroup& group : std::exchange(idle_, {})) WriteGroup(group);
    const auto metadata = arrow::key_value_metadata({kSchemaKey}, {schema_->ToJson()});
    parquet::WriteFileMetaData(*footer_->Finish(metadata), output_.get());
    output_->Drain();
  }

  std::int64_t rows() const { return rows_; }
  std::int64_t bytes() const { return output_->position(); }

 private:
  // Readers share out work by row group, however well the rows compress.
  static constexpr std::int64_t kMostRowsInGroup = std::int64_t{1} << 19;

  RowGroup BorrowGroup() {
    RowGroup group;
    const std::scoped_lock lock(idle_mutex_);
    if (idle_.empty()) {
      for (int i = 0; i < layout_->num_columns(); ++i) {
        group.chunks.emplace_back(*layout_->Column(i), options_.tuning);
      }
    } else {
      group = std::move(idle_.back());
      idle_.pop_back();
    }
    return group;
  }

  void WriteGroup(RowGroup& group) {
    if (group.rows == 0) return;
    for (ChunkEncoder& chunk : group.chunks) chunk.EndChunk();
    const std::scoped_lock lock(output_mutex_);
    const std::int64_t start = bytes();
    parquet::RowGroupMetaDataBuilder* metadata = footer_->AppendRowGroup();
    metadata->set_num_rows(std::exchange(group.rows, 0));
    for (ChunkEncoder& chunk : group.chunks) {
      chunk.WriteTo(*parquet::PageWriter::Open(output_, arrow::Compression::SNAPPY,
                                               metadata->NextColumnChunk()));
    }
    metadata->Finish(bytes() - start);
  }

  SchemaPtr schema_;
  ParquetWriterOptions options_;
  std::shared_ptr<parquet::SchemaDescriptor> layout_;
  std::size_t group_bytes_ = 0;
  std::atomic<std::int64_t> rows_ = 0;

  std::mutex idle_mutex_;
  std::vector<RowGroup> idle_;

  std::mutex output_mutex_;
  std::shared_ptr<Output> output_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
};

ParquetWriter::ParquetWriter(SchemaPtr schema, std::shared_ptr<arrow::io::OutputStream> sink,
                             ParquetWriterOptions options)
    : impl_(std::make_unique<Impl>(std::move(schema), std::move(sink), std::move(options))) {}

ParquetWriter::~ParquetWriter() = default;

void ParquetWriter::Write(const RowBatch& batch) { impl_->Write(batch); }
void ParquetWriter::Close() { impl_->Close(); }
std::int64_t ParquetWriter::rows() const { return impl_->rows(); }
std::int64_t ParquetWriter::bytes() const { return impl_->bytes(); }

}  // namespace joist::formats
