#include <algorithm>
#include <bit>
#include <numeric>

#include "joist/model/internal/grouper.h"
#include "joist/model/internal/keys.h"
#include "joist/model/internal/view_maker.h"
#include "model/slots.h"

namespace joist::internal {
namespace {

using Key = KeyColumn::Key;

/// Too long to lie inline, so its bits are those of no key that does.
constexpr Key kNoKey{.size = Key::kInline + 1};

/// Zero if and only if they are equal and lie inline.
[[gnu::always_inline]] inline std::uint64_t Difference(const Key& a, const Key& b) {
  return (a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1]) | (a.size ^ b.size) |
         (a.scope ^ b.scope) | static_cast<std::uint64_t>(a.size > Key::kInline);
}

}  // namespace

KeyTable::KeyTable() : slots_(16) {}
KeyTable::~KeyTable() = default;

[[gnu::always_inline]] inline std::uint32_t KeyTable::Probe(const KeyColumn& keys,
                                                            std::size_t index,
                                                            std::uint32_t hash) const {
  const Key& key = keys.keys()[index];
  for (std::uint32_t at = hash & mask();; at = (at + 1) & mask()) {
    const std::uint32_t slot = slots_[at];
    if (slot == 0) return at;
    if ((slot ^ hash) > mask()) continue;
    const std::size_t id = (slot & mask()) - 1;
    const Key& held = keys_.keys()[id];
    if (held.words[0] == key.words[0] && held.size == key.size && held.scope == key.scope &&
        (key.size <= Key::kInline ? held.words[1] == key.words[1] : keys_[id] == keys[index])) {
      return at;
    }
  }
}

// Keys go back in the order that they came, so the frequent ones get the slots that they hash to.
void KeyTable::GrowSlots(std::size_t count) {
  const std::size_t wanted = SlotCountFor(count);
  if (wanted <= slots_.size()) return;
  if (count >= std::size_t{1} << 31) throw Error("a hash table holds more than 2^31 keys");
  slots_.assign(wanted, 0);
  std::uint32_t number = 0;
  for (const Key& key : keys_.keys()) {
    const auto hash = static_cast<std::uint32_t>(SlotHash(key));
    std::uint32_t at = hash & mask();
    while (slots_[at] != 0) at = (at + 1) & mask();
    slots_[at] = (hash & ~mask()) | ++number;
  }
}

// A lookup misses the cache twice: for its slot, and then for the key that the slot names. So each
// step is taken for many keys at once, and with no branch, which lets the misses overlap. A key
// that these steps do not settle goes to `miss(index, hash)`, in order.
template <class Miss>
void KeyTable::LookUp(const KeyColumn& keys, std::vector<std::uint32_t>& ids,
                      const Miss& miss) const {
  constexpr std::size_t kAtOnce = 256;
  std::array<std::uint32_t, kAtOnce> hashes;
  std::array<std::uint64_t, kAtOnce / 64> unsettled;
  ids.resize(ids.size() + keys.size());
  const std::uint32_t* const slots = slots_.data();
  const std::uint32_t mask = this->mask();

  for (std::size_t first = 0; first < keys.size(); first += kAtOnce) {
    const std::size_t count = std::min(kAtOnce, keys.size() - first);
    const Key* const wanted = keys.keys().data() + first;
    const Key* const held = size() > 0 ? keys_.keys().data() : &kNoKey;
    std::uint32_t* const out = ids.data() + ids.size() - keys.size() + first;
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = SlotHash(wanted[i]);
      __builtin_prefetch(slots + (hashes[i] & mask));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t home = slots[hashes[i] & mask];
      const std::uint32_t number = slots[(hashes[i] + ((home ^ hashes[i]) > mask)) & mask] & mask;
      out[i] = number - (number != 0);
      __builtin_prefetch(held + out[i]);
      __builtin_prefetch(&held[out[i]].scope);  // a key may lie across two lines
    }
    for (std::size_t word = 0; word * 64 < count; ++word) {
      std::uint64_t bits = 0;
      for (std::size_t i = std::min(count, word * 64 + 64); i-- > word * 64;) {
        bits = bits * 2 + (Difference(wanted[i], held[out[i]]) != 0);
      }
      unsettled[word] = bits;
    }
    for (std::size_t word = 0; word * 64 < count; ++word) {
      for (std::uint64_t bits = unsettled[word]; bits != 0; bits &= bits - 1) {
        const std::size_t i = word * 64 + std::countr_zero(bits);
        out[i] = miss(first + i, hashes[i]);
      }
    }
  }
}

void KeyTable::Insert(const KeyColumn& keys, std::vector<std::uint32_t>& ids) {
  GrowSlots(size() + keys.size());
  LookUp(keys, ids, [&](std::size_t index, std::uint32_t hash) {
    std::uint32_t& slot = slots_[Probe(keys, index, hash)];
    if (slot == 0) {
      keys_.AddFrom(keys, index);
      slot = (hash & ~mask()) | keys_.size();
    }
    return (slot & mask()) - 1;
  });
}

void KeyTable::Find(const KeyColumn& keys, std::vector<std::uint32_t>& ids) const {
  LookUp(keys, ids, [&](std::size_t index, std::uint32_t hash) {
    return (slots_[Probe(keys, index, hash)] & mask()) - 1;
  });
}

void KeyTable::Append(const KeyColumn& keys, std::vector<std::uint32_t>& ids) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ids.push_back(static_cast<std::uint32_t>(keys_.size()));
    keys_.AddFrom(keys, i);
  }
  appended_ += keys.size();
}

std::optional<std::uint32_t> KeyTable::Find(const KeyColumn& keys, std::size_t index) const {
  const std::uint32_t slot = slots_[Probe(keys, index, SlotHash(keys.keys()[index]))];
  if (slot == 0) return std::nullopt;
  return (slot & mask()) - 1;
}

void KeyTable::Clear() {
  if (const std::size_t inserted = size() - appended_; inserted > 0) {
    slots_.assign(std::min(slots_.size(), std::bit_ceil(inserted * 16)), 0);
  }
  appended_ = 0;
  keys_.Clear();
}

std::size_t KeyTable::bytes() const { return keys_.bytes() + size() * 4 * sizeof(std::uint32_t); }

std::vector<std::size_t> GroupStarts(std::span<const std::uint32_t> ids, std::size_t group_count) {
  std::vector<std::size_t> starts(group_count + 1);
  for (const std::uint32_t id : ids) ++starts[id + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

std::vector<std::uint32_t> SortByGroup(std::span<const std::uint32_t> ids,
                                       std::vector<std::size_t> starts) {
  std::vector<std::uint32_t> order(ids.size());
  for (std::uint32_t i = 0; i < ids.size(); ++i) order[starts[ids[i]]++] = i;
  return order;
}

std::vector<std::uint32_t> KeyIndex::Build(const KeyColumn& keys) {
  std::vector<std::uint32_t> ids;
  table_.Insert(keys, ids);
  starts_ = GroupStarts(ids, table_.size());
  return SortByGroup(ids, starts_);
}

std::pair<std::size_t, std::size_t> KeyIndex::Find(const KeyColumn& key) const {
  const std::optional<std::uint32_t> id = table_.Find(key, 0);
  if (!id) return {};
  return {starts_[*id], starts_[*id + 1]};
}

}  // namespace joist::internal
