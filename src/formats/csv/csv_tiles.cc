#include "formats/csv/csv_tiles.h"

#include <fmt/format.h>

#include "joist/values/error.h"
#include "joist/values/limits.h"
#include "values/scalar_text.h"

namespace joist::formats {
namespace {

constexpr std::size_t kNarrowWindowBytes = std::size_t{16} << 10;
// Wide rows need a larger window, or each visit to a column would append only a few values.
constexpr std::size_t kWindowBytesPerField = 512;
constexpr std::size_t kLargestWindowBytes = std::size_t{256} << 10;
// A row with more fields than this is refused before their offsets fill the memory.
constexpr std::size_t kMostOffsets = 100 * kMaxColumns;

}  // namespace

CsvTiles::CsvTiles(const CsvLayout& layout, std::size_t fewest_fields, std::size_t most_fields)
    : framing_(layout.framing),
      is_spaced_(layout.is_spaced),
      fewest_fields_(fewest_fields),
      most_fields_(most_fields),
      window_bytes_(std::clamp(fewest_fields * kWindowBytesPerField, kNarrowWindowBytes,
                               kLargestWindowBytes)),
      offsets_(1),
      records_(window_bytes_ + 64) {}

void CsvTiles::Start(const Chunk& chunk) {
  chunk_ = &chunk;
  text_ = chunk.text;
  is_utf8_ = IsUtf8(text_);
  scanned_ = line_ = 0;
  quotes_ = {};
  // As if a line ended just before the text.
  offsets_[0] = ~std::uint32_t{0};
  ends_ = {.count = 1};
}

bool CsvTiles::Next() {
  if (ends_.record_count > 0) {
    // Keep the last line end, and the fields of the unfinished row after it.
    const std::uint32_t kept = records_[ends_.record_count - 1];
    std::copy(offsets_.begin() + kept, offsets_.begin() + ends_.count, offsets_.begin());
    ends_.count -= kept;
    ends_.record_count = 0;
  }
  while (ends_.record_count == 0) {
    if (scanned_ == text_.size()) return false;
    ScanWindow();
  }
  rows_.clear();
  bad_rows_.clear();
  std::uint32_t first = 0;
  for (const std::uint32_t last : std::span(records_).first(ends_.record_count)) {
    AddRow(first, last);
    first = last;
  }
  return true;
}

void CsvTiles::ScanWindow() {
  if (ends_.count > kMostOffsets) {
    throw Error(fmt::format("{}: the row has more than {} fields, which is the limit",
                            chunk_->start.Describe(line_), kMaxColumns));
  }
  const std::size_t end = std::min(text_.size(), scanned_ + window_bytes_);
  offsets_.resize(std::max(offsets_.size(), ends_.count + (end - scanned_) + 64));
  ends_.offsets = offsets_.data();
  ends_.records = records_.data();
  ScanFields(text_.substr(0, end), scanned_, framing_, quotes_, ends_);
  scanned_ = end;
}

[[gnu::always_inline]] inline void CsvTiles::AddRow(std::uint32_t first, std::uint32_t last) {
  const std::uint32_t begin = offsets_[first] + 1;
  std::uint32_t end = offsets_[last];
  while (end > begin && text_[end - 1] == '\r') --end;
  const Row row{&offsets_[first], last - first, end, line_++};
  if (ends_.has_quoted_line_end) line_ += CountByte(TextOf(row), framing_.line_end);

  const bool is_utf8 = is_utf8_ || IsUtf8(TextOf(row));
  if (is_utf8 && row.fields >= fewest_fields_ && row.fields <= most_fields_) [[likely]] {
    if (end > begin || most_fields_ == 1) rows_.push_back(row);
  } else if (!IsBlank(row)) {
    bad_rows_.push_back({row, is_utf8});
  }
}

std::string_view CsvTiles::TextOf(const Row& row) const {
  const std::uint32_t begin = row.bounds[0] + 1;
  return text_.substr(begin, row.end - begin);
}

bool CsvTiles::IsBlank(const Row& row) const {
  return std::ranges::all_of(
      TextOf(row), [&](char c) { return c == framing_.delimiter || c == ' ' || c == '\t'; });
}

}  // namespace joist::formats
