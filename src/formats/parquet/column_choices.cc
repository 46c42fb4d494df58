#include "formats/parquet/column_choices.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <arrow/util/compression.h>
#include <parquet/properties.h>
#include <parquet/schema.h>

#include <algorithm>
#include <string>
#include <vector>

#include "joist/values/row.h"
#include "values/arrow_bridge.h"
#include "values/text.h"

namespace joist::formats {
namespace {

// Wide tables have short row groups, in which a dictionary pays only for fewer distinct values.
constexpr std::size_t kSampledCells = 200'000;
constexpr std::size_t kFewestSampledValues = 512;
constexpr std::size_t kMostSampledValues = 2048;
// Snappy looks back no further.
constexpr std::size_t kSampledTextBytes = 64 << 10;
constexpr std::int64_t kPageBytes = 256 << 10;

/// The first values of a leaf column.
struct Sample {
  std::size_t most_values = 0;
  bool wants_short_values = true;
  absl::flat_hash_set<std::size_t> hashes;
  std::size_t values = 0;
  std::size_t bytes = 0;
  std::string text;  // as a page holds strings: each after its length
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
  const Type type = column.field().type;
  const bool is_text = IsStoredAsText(type) || type == Type::kBytes;
  const bool is_short = !is_text && type != Type::kNumeric && type != Type::kBigNumeric;
  if (type == Type::kBool || (is_short && !sample->wants_short_values)) return sample + 1;
  Encoder cell;
  for (std::int64_t row = begin; row < end && sample->values < sample->most_values; ++row) {
    if (column.IsNull(row)) continue;
    if (is_text && sample->text.size() < kSampledTextBytes) {
      const std::string_view text = column.Text(row).substr(0, kSampledTextBytes);
      const auto size = static_cast<std::uint32_t>(text.size());
      sample->text.append(reinterpret_cast<const char*>(&size), sizeof(size)) += text;
    }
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
  // Short values are copied faster than they are looked up. But a few texts cost no more either
  // way, and SQL then hashes and checks each only once.
  return (repeats * 2 > sample.values && sample.bytes > sample.values * 16) ||
         (!sample.text.empty() && sample.hashes.size() * 8 < sample.values);
}

// Snappy passes quickly over random bytes, but labours over hashes and ids that are spelled out.
bool ResistsSnappy(const Sample& sample) {
  if (sample.text.size() < kSampledTextBytes / 4) return false;
  const auto codec = Unwrap(arrow::util::Codec::Create(arrow::Compression::SNAPPY));
  const auto* text = reinterpret_cast<const std::uint8_t*>(sample.text.data());
  const std::int64_t size = std::ssize(sample.text);
  std::vector<std::uint8_t> packed(codec->MaxCompressedLen(size, text));
  return Unwrap(codec->Compress(size, text, std::ssize(packed), packed.data())) > size - size / 8;
}

}  // namespace

std::shared_ptr<parquet::WriterProperties> ChooseEncodings(const parquet::SchemaDescriptor& layout,
                                                           std::span<const RowBatch> sample,
                                                           ParquetTuning tuning) {
  const std::size_t count = layout.num_columns();
  std::vector<Sample> leaves(
      count, {std::clamp(kSampledCells / count, kFewestSampledValues, kMostSampledValues),
              tuning == ParquetTuning::kCompact});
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
    const auto path = layout.Column(i)->path();
    if (WantsDictionary(leaves[i], tuning)) {
      properties.enable_dictionary(path);
    } else if (tuning == ParquetTuning::kCompact && ResistsSnappy(leaves[i])) {
      properties.compression(path, arrow::Compression::UNCOMPRESSED);
    }
  }
  return properties.build();
}

}  // namespace joist::formats
