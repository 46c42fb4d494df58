#include "formats/parquet/column_choices.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <parquet/properties.h>
#include <parquet/schema.h>

#include <vector>

#include "joist/values/row.h"

namespace joist::formats {
namespace {

constexpr std::size_t kSampledValues = 2048;
constexpr std::int64_t kPageBytes = 256 << 10;

/// The first values of a leaf column.
struct Sample {
  absl::flat_hash_set<std::size_t> hashes;
  std::size_t values = 0;
  std::size_t bytes = 0;
};

/// Adds rows of a column to the samples of its leaves, and returns the sample after those.
Sample* AddRows(const ColumnView& column, std::int64_t begin, std::int64_t end, Sample* sample) {
  if (column.is_list()) {
    const bool is_empty = begin == end;
    return AddRows(column.element(), is_empty ? 0 : column.Bounds(begin).first,
                   is_empty ? 0 : column.Bounds(end - 1).second, sample);
  }
  for (const ColumnView& member : column.children()) sample = AddRows(member, begin, end, sample);
  if (!column.children().empty()) return sample;
  Encoder cell;
  for (std::int64_t row = begin; row < end && sample->values < kSampledValues; ++row) {
    if (column.IsNull(row)) continue;
    cell.Truncate(0);
    internal::EncodeCell(column, row, cell);
    sample->hashes.insert(absl::HashOf(cell.view()));
    ++sample->values;
    sample->bytes += cell.size();
  }
  return sample + 1;
}

bool WantsDictionary(const Sample& sample, ParquetTuning tuning) {
  const std::size_t repeats = sample.values - sample.hashes.size();
  if (tuning == ParquetTuning::kCompact) return repeats * 16 > sample.values;
  // Short values are copied faster than they are looked up.
  return repeats * 2 > sample.values && sample.bytes > sample.values * 16;
}

}  // namespace

std::shared_ptr<parquet::WriterProperties> ChooseEncodings(const parquet::SchemaDescriptor& layout,
                                                           std::span<const RowBatch> sample,
                                                           ParquetTuning tuning) {
  std::vector<Sample> leaves(layout.num_columns());
  for (const RowBatch& rows : sample) {
    Sample* next = leaves.data();
    for (const ColumnView& column : rows.columns()) next = AddRows(column, 0, rows.size(), next);
  }

  parquet::WriterProperties::Builder properties;
  properties.created_by("joist")
      ->disable_dictionary()
      ->disable_statistics()
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->data_pagesize(kPageBytes)
      ->write_batch_size(4096)
      ->compression(tuning == ParquetTuning::kCompact ? arrow::Compression::SNAPPY
                                                      : arrow::Compression::UNCOMPRESSED);
  for (int i = 0; i < layout.num_columns(); ++i) {
    if (WantsDictionary(leaves[i], tuning)) properties.enable_dictionary(layout.Column(i)->path());
  }
  return properties.build();
}

}  // namespace joist::formats
