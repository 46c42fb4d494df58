#include <absl/random/random.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "joist/model/library/sketches.h"
#include "values/ranges.h"

namespace joist::internal {
namespace {

constexpr int kIndexBits = 14;
constexpr int kRankBits = 64 - kIndexBits;
constexpr std::size_t kRegisters = 1 << kIndexBits;
constexpr std::size_t kMostHashes = kRegisters / sizeof(std::uint64_t);

/// The weight of the empty registers, from Ertl's "New cardinality estimation algorithms for
/// HyperLogLog sketches": x plus the sum of x^(2^k) 2^(k-1).
double Sigma(double x) {
  double sum = x;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    before = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

}  // namespace

void ThrowSumOverflow() { throw Error("a sum overflowed"); }

Numeric AddNumerics(Numeric a, Numeric b) {
  Numeric sum;
  if (__builtin_add_overflow(a.billionths, b.billionths, &sum.billionths) || !InRange(sum)) {
    ThrowSumOverflow();
  }
  return sum;
}

std::uint64_t RandomBits() {
  thread_local absl::InsecureBitGen bits;
  return bits();
}

void DistinctSketch::Add(std::string_view encoded) {
  AddHash(std::hash<std::string_view>()(encoded));
}

void DistinctSketch::AddHash(std::uint64_t hash) {
  if (!registers.empty()) {
    const int rank = std::min(std::countl_zero(hash << kIndexBits), kRankBits) + 1;
    char& held = registers[hash >> kRankBits];
    held = std::max(held, static_cast<char>(rank));
    return;
  }
  const auto at = std::ranges::lower_bound(hashes, hash);
  if (at == hashes.end() || *at != hash) hashes.insert(at, hash);
  if (hashes.size() > kMostHashes) MakeRegisters();
}

void DistinctSketch::MakeRegisters() {
  registers.resize(kRegisters);
  for (const std::uint64_t hash : std::exchange(hashes, {})) AddHash(hash);
}

void DistinctSketch::Merge(const DistinctSketch& other) {
  for (const std::uint64_t hash : other.hashes) AddHash(hash);
  if (other.registers.empty()) return;
  MakeRegisters();
  for (std::size_t i = 0; i < kRegisters; ++i) {
    registers[i] = std::max(registers[i], other.registers[i]);
  }
}

std::int64_t DistinctSketch::Estimate() const {
  if (registers.empty()) return std::ssize(hashes);
  std::array<double, kRankBits + 2> counts{};
  for (const char rank : registers) ++counts[static_cast<unsigned char>(rank)];
  double sum = 0;
  for (int rank = kRankBits + 1; rank >= 1; --rank) sum = (sum + counts[rank]) / 2;
  constexpr auto kSize = static_cast<double>(kRegisters);
  sum += kSize * Sigma(counts[0] / kSize);
  return std::llround(kSize * kSize / (2 * std::numbers::ln2 * sum));
}

}  // namespace joist::internal
