#include "formats/parquet/value_encoding.h"

#include <absl/hash/hash.h>

#include <array>
#include <bit>
#include <string_view>

namespace joist::formats {
namespace {

// Each kind of value gives its PLAIN form and a key for dictionaries. Values with equal keys are
// equal, unless Confirm says otherwise.

template <class T>
struct Words {
  static T Get(const ColumnView& column, std::int32_t row) { return column.Fixed<T>(row); }
  static std::size_t Size(T) { return sizeof(T); }
  static void Write(T value, char* out) { std::memcpy(out, &value, sizeof(T)); }
  static std::uint64_t Key(T value) { return value; }
  static bool Confirm(T, const char*) { return true; }
};

struct Bools : Words<std::uint8_t> {
  static std::uint8_t Get(const ColumnView& column, std::int32_t row) {
    return column.Bool(row) ? 1 : 0;
  }
};

// Big-endian in the file.
template <std::size_t Count>
struct Decimals {
  using Value = std::array<std::uint64_t, Count>;

  static Value Get(const ColumnView& column, std::int32_t row) {
    const auto words = column.Fixed<Value>(row);
    Value swapped;
    for (std::size_t i = 0; i < Count; ++i) swapped[i] = __builtin_bswap64(words[Count - 1 - i]);
    return swapped;
  }
  static std::size_t Size(const Value&) { return sizeof(Value); }
  static void Write(const Value& value, char* out) { std::memcpy(out, &value, sizeof(Value)); }
  static std::uint64_t Key(const Value& value) { return absl::HashOf(value); }
  static bool Confirm(const Value& value, const char* plain) {
    return std::memcmp(&value, plain, sizeof(Value)) == 0;
  }
};

struct Texts {
  static constexpr std::size_t kFitsKey = 7;

  static std::string_view Get(const ColumnView& column, std::int32_t row) {
    return column.Text(row);
  }
  static std::size_t Size(std::string_view text) { return 4 + text.size(); }
  static void Write(std::string_view text, char* out) {
    Words<std::uint32_t>::Write(static_cast<std::uint32_t>(text.size()), out);
    if (!text.empty()) std::memcpy(out + 4, text.data(), text.size());
  }
  // A short text is its own key: its bytes, and its length in the top one.
  static std::uint64_t Key(std::string_view text) {
    const std::uint64_t size = text.size();
    if (size > kFitsKey) return absl::HashOf(text) | std::uint64_t{1} << 63;
    if (size >= 4) return size << 56 | Load(text.begin()) | Load(&text[size - 4]) << 8 * (size - 4);
    if (size == 0) return 0;
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(text[at]); };
    return size << 56 | byte(0) | byte(size / 2) << 8 | byte(size - 1) << 16;
  }
  static bool Confirm(std::string_view text, const char* plain) {
    return text.size() <= kFitsKey || text == std::string_view(plain + 4, Load(plain));
  }
  static std::uint64_t Load(const char* bytes) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof(word));
    return word;
  }
};

template <class Function>
auto WithValues(Type type, const Function& function) {
  switch (type) {
    case Type::kBool:
      return function(Bools());
    case Type::kDate:
      return function(Words<std::uint32_t>());
    case Type::kInt64:
    case Type::kFloat64:
    case Type::kTime:
    case Type::kDateTime:
    case Type::kTimestamp:
      return function(Words<std::uint64_t>());
    case Type::kNumeric:
      return function(Decimals<2>());
    case Type::kBigNumeric:
      return function(Decimals<4>());
    default:
      return function(Texts());
  }
}

}  // namespace

void AppendPlain(const ColumnView& column, std::span<const std::int32_t> rows, ColumnBuffer& out) {
  WithValues(column.field().type, [&]<class Values>(Values) {
    std::size_t bytes = 0;
    for (const std::int32_t row : rows) bytes += Values::Size(Values::Get(column, row));
    char* __restrict at = out.Reserve(bytes);
    for (const std::int32_t row : rows) {
      const auto value = Values::Get(column, row);
      Values::Write(value, at);
      at += Values::Size(value);
    }
    out.Advance(bytes);
  });
}

bool Dictionary::Encode(const ColumnView& column, std::span<const std::int32_t> rows,
                        std::size_t most, std::vector<std::uint16_t>& indexes) {
  if (slots_.empty()) Grow();
  const std::size_t before = indexes.size();
  indexes.resize(before + rows.size());
  const bool fits = WithValues(column.field().type, [&]<class Values>(Values) {
    return EncodeAs<Values>(column, rows, most, indexes.data() + before);
  });
  if (!fits) indexes.resize(before);
  return fits;
}

template <class Values>
bool Dictionary::EncodeAs(const ColumnView& column, std::span<const std::int32_t> rows,
                          std::size_t most, std::uint16_t* indexes) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  for (const std::int32_t row : rows) {
    const auto value = Values::Get(column, row);
    const std::uint64_t key = Values::Key(value);
    const auto holds_another = [&](const Slot& slot) {
      return slot.index >= 0 &&
             (slot.key != key || !Values::Confirm(value, plain_.data() + starts_[slot.index]));
    };
    std::size_t at = Home(key);
    while (holds_another(slots_[at])) at = (at + 1) & (slots_.size() - 1);
    std::int32_t index = slots_[at].index;
    if (index < 0) [[unlikely]] {
      const std::size_t bytes = Values::Size(value);
      if (size() >= most || plain_.size() + bytes > kMostBytes) return false;
      index = static_cast<std::int32_t>(size());
      slots_[at] = {key, index};
      starts_.push_back(static_cast<std::uint32_t>(plain_.size()));
      Values::Write(value, plain_.Reserve(bytes));
      plain_.Advance(bytes);
      // Sparse, since each collision costs a mispredicted branch.
      if (size() * 4 > slots_.size()) Grow();
    }
    *indexes++ = static_cast<std::uint16_t>(index);
  }
  return true;
}

void Dictionary::Grow() {
  const std::size_t count = std::max<std::size_t>(64, slots_.size() * 2);
  shift_ = 64 - std::countr_zero(count);
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(count))) {
    if (slot.index < 0) continue;
    std::size_t at = Home(slot.key);
    while (slots_[at].index >= 0) at = (at + 1) & (count - 1);
    slots_[at] = slot;
  }
}

}  // namespace joist::formats
