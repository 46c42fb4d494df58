#include <algorithm>
#include <numeric>

#include "joist/model/internal/batch.h"

namespace joist::internal {

using Rows = Batch<Row>;

void Rows::Add(RowBatch rows) {
  if (rows.size() == 0 && rows.rejected().empty()) return;
  SealPicked();
  size_ += rows.size();
  bytes_ += HeapBytes(rows);
  parts_.push_back(std::move(rows));
}

void Rows::Add(const Row& row) {
  if (picked_.empty() || !parts_.back().SharesDataWith(row.batch())) {
    SealPicked();
    parts_.push_back(row.batch());
    picked_row_bytes_ = HeapBytes(row);
  }
  picked_.push_back(static_cast<std::uint32_t>(row.index()));
  bytes_ += picked_row_bytes_;
  ++size_;
}

void Rows::SealPicked() {
  if (picked_.empty()) return;
  RowBatch& last = parts_.back();
  const bool is_whole = std::ssize(picked_) == last.size() &&
                        std::ranges::adjacent_find(picked_, std::greater_equal()) == picked_.end();
  if (!is_whole) last = last.Take(picked_);
  picked_.clear();
}

std::span<const RowBatch> Rows::parts() {
  SealPicked();
  return parts_;
}

std::unique_ptr<AnyBatch> Rows::NewEmpty() const { return std::make_unique<Rows>(); }

void Rows::SwapValues(AnyBatch& other) {
  auto& rows = static_cast<Rows&>(other);
  SealPicked();
  rows.SealPicked();
  parts_.swap(rows.parts_);
}

void Rows::TruncateValues(std::size_t size) {
  if (size == 0) {
    picked_.clear();
    return parts_.clear();
  }
  SealPicked();
  std::size_t kept = size_;
  while (kept - parts_.back().size() >= size) {
    kept -= parts_.back().size();
    parts_.pop_back();
  }
  picked_.resize(parts_.back().size() - (kept - size));
  std::iota(picked_.begin(), picked_.end(), 0);
}

void Rows::CopyValues(AnyBatch& from, std::span<const std::uint32_t> indices) {
  const std::span<const RowBatch> sources = static_cast<Rows&>(from).parts();
  if (indices.size() == from.size() &&
      std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end()) {
    for (const RowBatch& part : sources) Add(part);
    return;
  }
  std::vector<std::int64_t> ends;
  for (const RowBatch& part : sources) {
    part.ThrowIfRejected();  // it belongs to no element, so a selection would lose or repeat it
    ends.push_back((ends.empty() ? 0 : ends.back()) + part.size());
  }
  for (const std::uint32_t index : indices) {
    const auto part = std::ranges::upper_bound(ends, index) - ends.begin();
    Add(Row(sources[part], index - (ends[part] - sources[part].size())));
  }
}

void Rows::EncodeValues(Encoder& out) {
  SealPicked();
  joist::Encode(parts_, out);
}

void Rows::DecodeValues(Decoder& in, std::size_t /*size*/) {
  for (RowBatch& part : joist::Decode<std::vector<RowBatch>>(in)) Add(std::move(part));
}

}  // namespace joist::internal
