#include "joist/values/column.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_generate.h>

#include <algorithm>
#include <limits>

#include "joist/values/error.h"
#include "joist/values/scalars.h"
#include "values/arrow_bridge.h"

namespace joist {

ColumnView::ColumnView(const Field& field, const arrow::ArrayData& data)
    : ColumnView(field, data, field.mode == Mode::kRepeated, 0) {}

ColumnView::ColumnView(const Field& field, const arrow::ArrayData& data, bool is_list,
                       std::int64_t parent_offset)
    : field_(&field), is_list_(is_list), offset_(data.offset + parent_offset) {
  const auto buffer = [&](std::size_t index) {
    return index < data.buffers.size() && data.buffers[index] ? data.buffers[index]->data()
                                                              : nullptr;
  };
  if (data.MayHaveNulls()) validity_ = buffer(0);
  values_ = buffer(1);
  chars_ = reinterpret_cast<const char*>(buffer(2));
  if (is_list) {
    children_.push_back(ColumnView(field, *data.child_data[0], false, 0));
    return;
  }
  children_.reserve(field.fields.size());
  for (std::size_t i = 0; i < field.fields.size(); ++i) {
    const Field& member = field.fields[i];
    children_.push_back(
        ColumnView(member, *data.child_data[i], member.mode == Mode::kRepeated, offset_));
  }
}

void ColumnBuffer::Grow(std::size_t bytes) {
  constexpr std::size_t kLargest = std::numeric_limits<std::int32_t>::max();
  const std::size_t used = size();
  if (used + bytes > kLargest) throw Error("one column of a batch is larger than 2 GB");
  const auto capacity = static_cast<std::int64_t>(
      std::min(kLargest, std::max({used + bytes, used * 2, expected_size_, std::size_t{64}})));
  if (buffer_) {
    Check(buffer_->Resize(capacity));
  } else {
    buffer_ = Unwrap(arrow::AllocateResizableBuffer(capacity));
  }
  begin_ = buffer_->mutable_data_as<char>();
  end_ = begin_ + used;
  limit_ = begin_ + capacity;
}

std::shared_ptr<arrow::Buffer> ColumnBuffer::Finish() {
  const std::size_t used = size();
  if (!buffer_) Grow(0);
  Check(buffer_->Resize(static_cast<std::int64_t>(used), /*shrink_to_fit=*/false));
  expected_size_ = used + used / 8 + 64;
  begin_ = end_ = limit_ = nullptr;
  return std::move(buffer_);
}

ColumnBuilder::ColumnBuilder(const Field& field)
    : ColumnBuilder(field, field.mode == Mode::kRepeated, field.mode == Mode::kNullable) {}

ColumnBuilder::ColumnBuilder(const Field& field, bool is_list, bool nullable)
    : field_(&field), layout_(Layout::kFixed), nullable_(nullable) {
  if (is_list) {
    layout_ = Layout::kList;
    children_.push_back(ColumnBuilder(field, false, false));
  } else {
    switch (field.type) {
      case Type::kBool:
        layout_ = Layout::kBool;
        break;
      case Type::kDate:
        width_shift_ = 2;
        break;
      case Type::kInt64:
      case Type::kFloat64:
      case Type::kTime:
      case Type::kDateTime:
      case Type::kTimestamp:
        width_shift_ = 3;
        break;
      case Type::kNumeric:
        width_shift_ = 4;
        break;
      case Type::kBigNumeric:
        width_shift_ = 5;
        break;
      case Type::kString:
      case Type::kBytes:
      case Type::kInterval:
      case Type::kGeography:
      case Type::kJson:
        layout_ = Layout::kText;
        break;
      case Type::kRange:
      case Type::kStruct:
        layout_ = Layout::kStruct;
        children_.reserve(field.fields.size());
        for (const Field& member : field.fields) children_.emplace_back(member);
        break;
    }
  }
  if (has_offsets()) {
    width_shift_ = 2;
    values_.Push(std::int32_t{0});
  }
}

std::int64_t ColumnBuilder::size() const {
  if (layout_ == Layout::kStruct) return struct_count_;
  return static_cast<std::int64_t>(values_.size() >> width_shift_) - (has_offsets() ? 1 : 0);
}

void ColumnBuilder::AppendNull() {
  if (nullable_) null_rows_.push_back(static_cast<std::int32_t>(size()));
  switch (layout_) {
    case Layout::kBool:
    case Layout::kFixed:
      std::memset(values_.Reserve(sizeof(BigNumeric)), 0, sizeof(BigNumeric));
      return values_.Advance(std::size_t{1} << width_shift_);
    case Layout::kText:
      return CommitText(0);
    case Layout::kList:
      return CloseList();
    case Layout::kStruct:
      for (ColumnBuilder& member : children_) member.AppendNull();
      return CloseStruct();
  }
}

void ColumnBuilder::AppendFrom(const ColumnView& source, std::int64_t row) {
  if (source.IsNull(row)) return AppendNull();
  switch (layout_) {
    case Layout::kBool:
      return AppendBool(source.Bool(row));
    case Layout::kFixed:
      if (width_shift_ == 3) return AppendFixed(source.Fixed<std::int64_t>(row));
      if (width_shift_ == 2) return AppendFixed(source.Fixed<Date>(row));
      if (width_shift_ == 4) return AppendFixed(source.Fixed<Numeric>(row));
      return AppendFixed(source.Fixed<BigNumeric>(row));
    case Layout::kText:
      return AppendText(source.Text(row));
    case Layout::kList:
      for (auto [item, end] = source.Bounds(row); item < end; ++item) {
        element().AppendFrom(source.element(), item);
      }
      return CloseList();
    case Layout::kStruct:
      for (std::size_t i = 0; i < children_.size(); ++i) {
        children_[i].AppendFrom(source.child(i), row);
      }
      return CloseStruct();
  }
}

void ColumnBuilder::Truncate(std::int64_t rows) {
  while (!null_rows_.empty() && null_rows_.back() >= rows) null_rows_.pop_back();
  if (layout_ == Layout::kStruct) {
    struct_count_ = rows;
    for (ColumnBuilder& member : children_) member.Truncate(rows);
    return;
  }
  const std::size_t kept_bytes = static_cast<std::size_t>(rows) << width_shift_;
  if (!has_offsets()) return values_.Truncate(kept_bytes);
  std::int32_t end = 0;
  std::memcpy(&end, values_.data() + kept_bytes, sizeof(end));
  values_.Truncate(kept_bytes + sizeof(end));
  if (is_list()) {
    element().Truncate(end);
  } else {
    chars_.Truncate(end);
  }
}

bool ColumnBuilder::LastBoundsAreOrdered() const {
  const auto last = [](const ColumnBuilder& bound) -> std::optional<std::int64_t> {
    const std::int64_t row = bound.size() - 1;
    if (!bound.null_rows_.empty() && bound.null_rows_.back() == row) return std::nullopt;
    const char* values = bound.values_.data();
    if (bound.field_->type == Type::kDate)
      return reinterpret_cast<const std::int32_t*>(values)[row];
    return reinterpret_cast<const std::int64_t*>(values)[row];
  };
  const auto start = last(children_[0]);
  const auto end = last(children_[1]);
  return !start || !end || *start < *end;
}

std::size_t ColumnBuilder::bytes() const {
  std::size_t total = values_.size() + chars_.size();
  for (const ColumnBuilder& member : children_) total += member.bytes();
  return total;
}

std::shared_ptr<arrow::Buffer> ColumnBuilder::FinishValidity(std::int64_t rows) {
  if (null_rows_.empty()) return nullptr;
  auto bitmap = Unwrap(arrow::AllocateBitmap(rows));
  std::uint8_t* bits = bitmap->mutable_data();
  std::memset(bits, 0xFF, bitmap->size());
  for (const std::int32_t row : null_rows_) arrow::bit_util::ClearBit(bits, row);
  null_rows_.clear();
  return bitmap;
}

std::shared_ptr<arrow::ArrayData> ColumnBuilder::Finish(
    const std::shared_ptr<arrow::DataType>& type) {
  const std::int64_t rows = size();
  const auto null_count = static_cast<std::int64_t>(null_rows_.size());
  arrow::BufferVector buffers{FinishValidity(rows)};
  if (layout_ == Layout::kBool) {
    auto bitmap = Unwrap(arrow::AllocateEmptyBitmap(rows));
    const char* value = values_.data();
    arrow::internal::GenerateBitsUnrolled(bitmap->mutable_data(), 0, rows,
                                          [&] { return *value++ != 0; });
    values_.Truncate(0);
    buffers.push_back(std::move(bitmap));
  } else if (layout_ != Layout::kStruct) {
    buffers.push_back(values_.Finish());
  }
  if (layout_ == Layout::kText) buffers.push_back(chars_.Finish());
  if (has_offsets()) values_.Push(std::int32_t{0});
  struct_count_ = 0;

  arrow::ArrayDataVector children;
  children.reserve(children_.size());
  for (int i = 0; i < type->num_fields(); ++i) {
    children.push_back(children_[i].Finish(type->field(i)->type()));
  }
  return arrow::ArrayData::Make(type, rows, std::move(buffers), std::move(children), null_count);
}

}  // namespace joist
