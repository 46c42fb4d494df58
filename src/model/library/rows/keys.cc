#include "model/library/rows/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "model/library/rows/columns.h"

namespace joist::rows {
namespace {

using internal::KeyColumn;

__extension__ using Wide = unsigned __int128;
constexpr std::uint32_t kShort = sizeof(Wide);

/// Up to kShort encoded bytes, which stay in registers. A larger size means that they did not fit.
struct ShortBytes {
  Wide bits = 0;
  std::uint32_t size = 0;
};

/// EncodeCell, for the commonest keys.
class ShortCells {
 public:
  ShortCells(const ColumnView& column, std::int64_t rows)
      : column_(column), type_(column.is_list() ? Type::kStruct : column.field().type) {
    if (type_ == Type::kString) text_end_ = std::to_address(column.Text(rows - 1).end());
  }

  [[gnu::always_inline]] ShortBytes operator[](std::int64_t row) const {
    if (column_.IsNull(row)) return {0, 1};
    if (type_ == Type::kString) return OfText(column_.Text(row));
    if (type_ == Type::kInt64 || type_ == Type::kTimestamp) return OfFixed<std::uint64_t>(row);
    if (type_ == Type::kDate) return OfFixed<std::uint32_t>(row);
    return {0, kShort + 1};
  }

 private:
  template <class T>
  ShortBytes OfFixed(std::int64_t row) const {
    return {Wide{column_.Fixed<T>(row)} << 8 | 1, 1 + sizeof(T)};
  }

  // One load and a mask, with no branch on the size. The column's last few values cannot be.
  ShortBytes OfText(std::string_view text) const {
    static constexpr auto kMasks = [] {
      std::array<Wide, kShort> masks{};
      for (std::size_t size = 0; size < kShort; ++size) masks[size] = (Wide{1} << size * 8) - 1;
      return masks;
    }();
    if (text.size() + 2 > kShort || text_end_ - text.data() < kShort) return {0, kShort + 1};
    Wide bits = 0;
    std::memcpy(&bits, text.data(), kShort);  // NOLINT(*-stringview-data-usage)
    return {(bits & kMasks[text.size()]) << 16 | text.size() << 8 | 1,
            static_cast<std::uint32_t>(text.size() + 2)};
  }

  const ColumnView& column_;
  Type type_;
  const char* text_end_ = nullptr;
};

bool HasOneSpelling(const Field& field) {
  return field.type != Type::kJson && field.type != Type::kGeography &&
         field.type != Type::kInterval && std::ranges::all_of(field.fields, HasOneSpelling);
}

// As EncodeCell does, which keeps the bits of a FLOAT64.
void EncodeKeyCell(const ColumnView& column, std::int64_t row, Encoder& key) {
  const Type type = column.field().type;
  if (column.IsNull(row) || (type != Type::kFloat64 && type != Type::kStruct)) {
    return internal::EncodeCell(column, row, key);
  }
  key.Fixed(true);
  if (column.is_list()) {
    auto [item, end] = column.Bounds(row);
    key.Varint(end - item);
    for (; item < end; ++item) EncodeKeyCell(column.element(), item, key);
  } else if (type == Type::kStruct) {
    for (const ColumnView& member : column.children()) EncodeKeyCell(member, row, key);
  } else {
    const auto value = column.Fixed<double>(row);
    key.Fixed(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0);
  }
}

}  // namespace

std::vector<std::size_t> FindKeys(const Schema& schema, std::span<const std::string> names,
                                  KeyUse use) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const Field& field = schema.fields[columns.emplace_back(RequireField(schema, name))];
    const bool is_nested = field.mode == Mode::kRepeated || field.type == Type::kStruct;
    if (!HasOneSpelling(field) || (is_nested && use == KeyUse::kJoin)) {
      throw FieldError(name,
                       fmt::format("cannot {} by a field of type {}",
                                   use == KeyUse::kJoin ? "join" : "group", DescribeType(field)));
    }
  }
  return columns;
}

void EncodeKey(const RowBatch& rows, std::span<const std::size_t> columns, std::int64_t row,
               Encoder& key) {
  for (const std::size_t index : columns) EncodeKeyCell(rows.column(index), row, key);
}

void AddKeys(const RowBatch& rows, std::span<const std::size_t> columns, KeyColumn& keys) {
  if (rows.size() == 0) return;
  Encoder encoded;
  const auto add_each = [&](const auto& short_key_at) {
    for (std::int64_t row = 0, size = rows.size(); row < size; ++row) {
      if (const ShortBytes key = short_key_at(row); key.size <= kShort) [[likely]] {
        const std::array words{static_cast<std::uint64_t>(key.bits),
                               static_cast<std::uint64_t>(key.bits >> 64)};
        keys.AddBytes({reinterpret_cast<const char*>(words.data()), kShort});
        keys.keys().back().size = key.size;
      } else {
        encoded.Truncate(0);
        EncodeKey(rows, columns, row, encoded);
        keys.AddBytes(encoded.view());
      }
    }
  };
  if (columns.size() == 1) {
    const ShortCells cells(rows.column(columns[0]), rows.size());
    return add_each([cells](std::int64_t row) { return cells[row]; });
  }
  std::vector<ShortCells> all;
  all.reserve(columns.size());
  for (const std::size_t index : columns) all.emplace_back(rows.column(index), rows.size());
  add_each([&](std::int64_t row) {
    ShortBytes key;
    for (const ShortCells& cells : all) {
      const ShortBytes cell = cells[row];
      key = {key.bits | cell.bits << key.size % kShort * 8, key.size + cell.size};
    }
    return key;
  });
}

}  // namespace joist::rows
