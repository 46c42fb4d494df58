#include "joist/model/internal/keys.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace joist::internal {
namespace {

using Key = KeyColumn::Key;

static_assert(std::endian::native == std::endian::little);
static_assert(Encoder::kPadding >= Key::kInline);

/// For each size, the bits of two words that so many bytes take.
constexpr auto kMasks = [] {
  std::array<std::array<std::uint64_t, 2>, Key::kInline + 1> masks{};
  for (std::size_t size = 0; size <= Key::kInline; ++size) {
    for (std::size_t i = 0; i < size; ++i) masks[size][i / 8] |= std::uint64_t{0xFF} << i % 8 * 8;
  }
  return masks;
}();

}  // namespace

void KeyColumn::Grow(std::size_t count) { keys_.resize(std::max(keys_.size() * 2, size_ + count)); }

Key KeyColumn::Store(std::string_view bytes) {
  if (bytes.size() > std::numeric_limits<std::uint32_t>::max()) throw Error("a key exceeds 4 GB");
  const Key key{{std::hash<std::string_view>()(bytes), long_keys_.size()},
                static_cast<std::uint32_t>(bytes.size())};
  long_keys_.Raw(bytes);
  return key;
}

void KeyColumn::AddLong(std::string_view bytes) {
  const Key key = Store(bytes);
  Next() = key;
}

// A batch's text is padded, so a short key is one load and a mask, with no branch on its size.
void KeyColumn::AddAll(const Batch<std::string>& strings) {
  Key* key = Extend(strings.size());
  for (std::size_t i = 0, count = strings.size(); i < count; ++i, ++key) {
    const std::string_view text = strings[i];
    if (text.size() > Key::kInline) [[unlikely]] {
      *key = Store(text);
      continue;
    }
    std::array<std::uint64_t, 2> words;
    std::memcpy(words.data(), text.data(), sizeof(words));  // NOLINT(*-stringview-data-usage)
    const auto& mask = kMasks[text.size()];
    *key = {{words[0] & mask[0], words[1] & mask[1]}, static_cast<std::uint32_t>(text.size())};
  }
}

void KeyColumn::AddFrom(const KeyColumn& other, std::size_t index) {
  Key& key = Next();
  key = other.keys_[index];
  if (key.size > Key::kInline) {
    key.words[1] = long_keys_.size();
    long_keys_.Raw(other[index]);
  }
}

void KeyColumn::Clear() {
  size_ = 0;
  long_keys_.Truncate(0);
}

}  // namespace joist::internal
