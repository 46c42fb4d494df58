#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "joist/model/internal/batch.h"
#include "joist/model/kv.h"

// Keys of any type as bytes, so that hashing and hash tables are compiled once for all of them.
namespace joist::internal {

/// Whether a key's memory can stand for it: it has no padding, pointer or floating-point value.
template <class T>
consteval bool IsRawKey() {
  if constexpr (HasOwnCoder<T> || !std::has_unique_object_representations_v<T>) {
    return false;
  } else if constexpr (PlainStruct<T>) {
    return WithIndices<kMemberCount<T>>(
        []<std::size_t... kIndex>() { return (IsRawKey<MemberType<T, kIndex>>() && ...); });
  } else {
    return Number<T> || Chrono<T>;
  }
}

/// The key whose bytes a KeyColumn holds.
template <class K>
K KeyFrom(std::string_view bytes) {
  Decoder in(bytes);
  if constexpr (std::is_same_v<K, std::string>) {
    return std::string(bytes);
  } else if constexpr (IsRawKey<K>()) {
    return in.Fixed<K>();
  } else {
    return Decode<K>(in);
  }
}

class KeyColumn {
  template <class Word>
  static std::uint64_t Load(const char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof(word));
    return word;
  }

 public:
  struct Key {
    static constexpr std::size_t kInline = 16;

    /// The bytes, padded with zeros; for a longer key, their hash and where they lie.
    std::array<std::uint64_t, 2> words;
    std::uint32_t size;
    /// Tells apart equal keys that must not meet, such as those of different windows.
    std::uint32_t scope;

    /// For bytes that lie inline. Loads that overlap take the place of a call of memcpy, and each
    /// member is stored once, since the processor stalls on reading two stores as one.
    [[gnu::always_inline]] void Set(const char* bytes, std::uint32_t count) {
      std::uint64_t first = 0;
      std::uint64_t second = 0;
      if (count >= 8) {
        first = Load<std::uint64_t>(bytes);
        if (count > 8) second = Load<std::uint64_t>(bytes + count - 8) >> (16 - count) * 8;
      } else if (count >= 4) {
        first = Load<std::uint32_t>(bytes) | Load<std::uint32_t>(bytes + count - 4)
                                                 << (count - 4) * 8;
      } else {
        for (std::uint32_t i = 0; i < count; ++i) first |= Load<std::uint8_t>(bytes + i) << i * 8;
      }
      words[0] = first;
      words[1] = second;
      size = count;
      scope = 0;
    }

    std::uint64_t Hash() const {
      __extension__ using Wide = unsigned __int128;
      const std::uint64_t second =
          (size > kInline ? 0 : words[1]) + size * 0xD6E8FEB86659FD93 + scope * 0xA0761D6478BD642F;
      const Wide product = Wide{words[0] ^ 0x9E3779B97F4A7C15} * (second ^ 0xE7037ED1A0B428DB);
      return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    }
  };

  std::size_t size() const { return size_; }
  std::span<Key> keys() { return {keys_.data(), size_}; }
  std::span<const Key> keys() const { return {keys_.data(), size_}; }
  std::size_t bytes() const { return size_ * sizeof(Key) + long_keys_.size(); }

  /// Valid until the column changes.
  std::string_view operator[](std::size_t index) const {
    const Key& key = keys_[index];
    return {key.size > Key::kInline ? long_keys_.view().data() + key.words[1]
                                    : reinterpret_cast<const char*>(key.words.data()),
            key.size};
  }

  template <class K>
  void Add(const K& key) {
    AddBytes(BytesOf(key));
  }

  void AddBytes(std::string_view bytes) {
    if (bytes.size() > Key::kInline) return AddLong(bytes);
    Next().Set(bytes.data(), bytes.size());
  }

  /// Whether the key at `index` is this one.
  template <class K>
  bool Holds(std::size_t index, const K& key) {
    const std::string_view bytes = BytesOf(key);
    return keys_[index].size == bytes.size() &&
           std::memcmp((*this)[index].data(), bytes.data(), bytes.size()) == 0;
  }

  /// Adds `key_of(element)` for every element of a batch.
  template <class K, class T, class KeyOf>
  void AddEach(Batch<T>& batch, KeyOf key_of) {
    if constexpr (IsRawKey<K>() && sizeof(K) <= Key::kInline) {
      Key* const added = Extend(batch.size());
      batch.ForEach([&](std::size_t index, const auto& element) {
        const K& key = key_of(element);
        added[index].Set(reinterpret_cast<const char*>(&key), sizeof(K));
      });
    } else {
      batch.ForEach([&](std::size_t /*index*/, const auto& element) { Add(key_of(element)); });
    }
  }

  /// Adds every string of a batch.
  void AddAll(const Batch<std::string>& strings);
  void AddFrom(const KeyColumn& other, std::size_t index);
  void Clear();

 private:
  /// Valid until the next call.
  template <class K>
  std::string_view BytesOf(const K& key) {
    if constexpr (std::is_same_v<K, std::string> || std::is_same_v<K, std::string_view>) {
      return key;
    } else if constexpr (IsRawKey<K>()) {
      return {reinterpret_cast<const char*>(&key), sizeof(K)};
    } else if constexpr (std::is_empty_v<K>) {
      return "";
    } else {
      scratch_.Truncate(0);
      Encode(key, scratch_);
      return scratch_.view();
    }
  }

  Key* Extend(std::size_t count) {
    if (size_ + count > keys_.size()) [[unlikely]] {
      Grow(count);
    }
    return keys_.data() + std::exchange(size_, size_ + count);
  }
  Key& Next() { return *Extend(1); }
  void Grow(std::size_t count);
  void AddLong(std::string_view bytes);
  /// For a key that does not lie inline.
  Key Store(std::string_view bytes);

  std::vector<Key> keys_;
  std::size_t size_ = 0;
  Encoder long_keys_;
  Encoder scratch_;
};

/// Numbers distinct keys from zero, in the order that they first appear.
class KeyTable {
 public:
  static constexpr std::uint32_t kAbsent = -1;

  KeyTable();
  ~KeyTable();

  /// Appends the number of each key to `ids`.
  void Insert(const KeyColumn& keys, std::vector<std::uint32_t>& ids);
  /// The same, but gives each a new number without looking for it. Clear must come
  /// between this and a lookup.
  void Append(const KeyColumn& keys, std::vector<std::uint32_t>& ids);
  /// Appends the number of each key to `ids`, or kAbsent. Many threads may call these two.
  void Find(const KeyColumn& keys, std::vector<std::uint32_t>& ids) const;
  std::optional<std::uint32_t> Find(const KeyColumn& keys, std::size_t index) const;
  void Clear();

  const KeyColumn& keys() const { return keys_; }
  std::size_t size() const { return keys_.size(); }
  std::size_t bytes() const;

 private:
  std::uint32_t mask() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  std::uint32_t Probe(const KeyColumn& keys, std::size_t index, std::uint32_t hash) const;
  template <class Miss>
  void LookUp(const KeyColumn& keys, std::vector<std::uint32_t>& ids, const Miss& miss) const;
  void GrowSlots(std::size_t count);

  KeyColumn keys_;
  // Under the mask, a key's number plus one; above it, those bits of the key's hash.
  std::vector<std::uint32_t> slots_;
  std::size_t appended_ = 0;
};

/// Reads the keys of a step's input.
class KeyCoder {
 public:
  virtual ~KeyCoder() = default;
  /// Appends a key for each element.
  virtual void AddKeys(AnyBatch& batch, KeyColumn& keys) const = 0;
  /// Moves each element, without its stamp, to the batch of the partition given for it.
  virtual void Scatter(AnyBatch& batch, const std::uint32_t* partitions,
                       AnyBatch* const* targets) const = 0;
};

template <class K, class V>
class KeyCoderOf final : public KeyCoder {
  using Pairs = Batch<KV<K, V>>;

  void AddKeys(AnyBatch& batch, KeyColumn& keys) const override {
    keys.AddEach<K>(static_cast<Pairs&>(batch), std::mem_fn(&KV<K, V>::key));
  }

  void Scatter(AnyBatch& batch, const std::uint32_t* partitions,
               AnyBatch* const* targets) const override {
    static_cast<Pairs&>(batch).ForEach([&](std::size_t index, KV<K, V>&& pair) {
      Unshare(pair.value);
      auto& target = static_cast<Pairs&>(*targets[partitions[index]]);
      target.Add(std::move(pair));
      target.PrefetchNext();
    });
  }
};

template <class In>
consteval bool IsKeyed() {
  static_assert(kIsA<In, KV>, "joist: this transform takes a collection of KV<key, value>");
  if constexpr (kIsA<In, KV>) {
    static_assert(Groupable<typename In::Key>, "joist: a key cannot hold an unordered container");
    return Groupable<typename In::Key>;
  }
  return false;
}

}  // namespace joist::internal
