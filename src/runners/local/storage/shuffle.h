#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "joist/model/internal/keys.h"
#include "runners/local/storage/storage.h"

namespace joist::local {

/// Moves each element of `batch`, with its stamp unless `keep_stamps` is false, to the batch in
/// `targets` that `ids` gives for it.
void Scatter(const internal::KeyCoder& coder, internal::AnyBatch& batch,
             std::span<const std::uint32_t> ids, std::span<internal::AnyBatch* const> targets,
             bool keep_stamps);

/// Elements sorted into partitions by the hashes of their keys.
class Shuffle {
 public:
  struct Layout {
    int bits;              ///< there are 2^bits partitions
    int skipped_bits = 0;  ///< of the hash, which an earlier shuffle used
    bool keeps_stamps = true;
    bool outlasts_rounds = false;  ///< whether what is written waits for later rounds

    std::size_t partitions() const { return std::size_t{1} << bits; }
    std::uint32_t PartitionOf(const internal::KeyColumn::Key& key) const {
      return static_cast<std::uint32_t>(key.Hash() << skipped_bits >> 1 >> (63 - bits));
    }
  };

  /// One thread's way in. It spills what it holds when the run is over its budget.
  class Writer {
   public:
    explicit Writer(Shuffle& shuffle);
    void Write(internal::AnyBatch& batch);
    /// Hands everything to the shuffle. The writer can be used again.
    void Close();

   private:
    void Seal(std::size_t partition);
    void SealAll();
    void SpillAll();

    Shuffle& shuffle_;
    internal::KeyColumn keys_;
    std::vector<std::uint32_t> ids_;
    std::vector<std::unique_ptr<internal::AnyBatch>> open_;
    std::vector<internal::AnyBatch*> targets_;
    std::vector<std::size_t> last_sizes_;  // of each partition's sealed batch, to size the next
    std::vector<std::pair<std::size_t, StoredBatch>> sealed_;
    std::size_t spilled_count_ = 0;  // the first so many of sealed_
    std::size_t unspilled_bytes_ = 0;
    const WindowFn* assigner_ = nullptr;
    Storage::Reservation open_bytes_;
  };

  Shuffle(const internal::KeyCoder& coder, Layout layout, Storage& storage);

  const Layout& layout() const { return layout_; }
  /// While no writer is open. Each writer's batches are in the order that it wrote them.
  std::vector<StoredBatch>& partition(std::size_t index) { return partitions_[index]; }

 private:
  const internal::KeyCoder& coder_;
  Layout layout_;
  Storage& storage_;
  std::mutex mutex_;
  std::vector<std::vector<StoredBatch>> partitions_;
};

}  // namespace joist::local
