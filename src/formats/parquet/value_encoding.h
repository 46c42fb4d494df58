#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "formats/varint.h"
#include "joist/values/column.h"

// Parquet's encodings of values and levels.
namespace joist::formats {

/// Appends the values at `rows` as PLAIN, except that a BOOL takes a byte, still to be packed.
void AppendPlain(const ColumnView& column, std::span<const std::int32_t> rows, ColumnBuffer& out);

/// The distinct values of a column chunk, in the order of their first use.
class Dictionary {
 public:
  /// Appends an index for each of `rows`. Returns false, having appended none, once it would hold
  /// more than `most` values, which is at most 65,536.
  bool Encode(const ColumnView& column, std::span<const std::int32_t> rows, std::size_t most,
              std::vector<std::uint16_t>& indexes);

  std::size_t size() const { return starts_.size(); }
  std::size_t bytes() const { return plain_.size() + slots_.size() * sizeof(Slot); }
  /// The values as PLAIN.
  ColumnBuffer& plain() { return plain_; }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::int32_t index = -1;
  };

  template <class Values>
  bool EncodeAs(const ColumnView& column, std::span<const std::int32_t> rows, std::size_t most,
                std::uint16_t* indexes);
  std::size_t Home(std::uint64_t key) const { return (key * 0x9E37'79B9'7F4A'7C15) >> shift_; }
  void Grow();

  std::vector<Slot> slots_;  // open addressing
  int shift_ = 64;
  std::vector<std::uint32_t> starts_;  // of each value in plain_
  ColumnBuffer plain_;
};

/// Appends `width` bits of each value, in groups of eight values. `width` is at most 16.
template <class T>
void AppendPacked(std::span<const T> values, int width, ColumnBuffer& out) {
  __extension__ using Bits = unsigned __int128;
  const std::size_t groups = (values.size() + 7) / 8;
  char* at = out.Reserve(groups * width + sizeof(Bits));
  const auto pack_four = [width](const T* four) {
    return four[0] | std::uint64_t{four[1]} << width | std::uint64_t{four[2]} << 2 * width |
           std::uint64_t{four[3]} << 3 * width;
  };
  const auto pack_eight = [&](const T* eight) {
    const Bits bits = pack_four(eight) | Bits{pack_four(eight + 4)} << 4 * width;
    std::memcpy(at, &bits, sizeof(bits));
    at += width;
  };
  for (; values.size() >= 8; values = values.subspan(8)) pack_eight(values.data());
  T last[8] = {};
  std::ranges::copy(values, last);
  pack_eight(last);
  out.Advance(groups * width);
}

/// Appends values, of which there is at least one, in the hybrid of runs and packed bits.
template <class T>
void AppendHybrid(std::span<const T> values, int width, ColumnBuffer& out) {
  const bool is_one_run =
      std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(T)) == 0;
  char* header = out.Reserve(kMaxVarintBytes + sizeof(T));
  char* end =
      WriteVarint(is_one_run ? values.size() << 1 : (values.size() + 7) / 8 << 1 | 1, header);
  out.Advance(end - header);
  if (!is_one_run) return AppendPacked(values, width, out);
  std::memcpy(end, values.data(), sizeof(T));
  out.Advance((width + 7) / 8);
}

}  // namespace joist::formats
