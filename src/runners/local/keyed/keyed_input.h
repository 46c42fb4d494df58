#pragma once

#include <vector>

#include "runners/local/keyed/key_store.h"
#include "runners/local/keyed/partition.h"

namespace joist::local {

/// Brings each element of a keyed step's input to its state in a KeyStore.
class KeyedInput {
 public:
  KeyedInput(const internal::Step& step, KeyStore& store) : step_(step), store_(store) {}

  /// Calls `visit(batch, index, window, expiry)` for each element in each of its windows. Those of
  /// windows that expired before this round are dropped and counted.
  template <class Visit>
  void ForEach(std::vector<StoredBatch>& input, const Clocks& clocks, Visit visit) {
    const Duration lateness = step_.inputs.front()->windowing.allowed_lateness;
    const auto take = [&](internal::AnyBatch& batch) {
      batch.AssignWindows();
      keys_.Clear();
      step_.keys->AddKeys(batch, keys_);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Window& window = batch.stamps.windows[i];
        const Instant expiry = internal::ExpiryOf(window, lateness);
        if (expiry < clocks.previous_watermark) {
          CountDroppedLate(step_.grouper ? step_.grouper->WeightOf(batch, i) : 1);
        } else {
          visit(batch, i, window, expiry);
        }
      }
      store_.Relieve(batch.bytes());
    };
    for (StoredBatch& stored : input) stored.Load()->InPieces(take);
  }

  /// During a visit: what is kept in `window` for the key of the element at `index`.
  KeyState& StateOf(std::size_t index, const Window& window) {
    return *store_.Touch(WindowedKey{window, keys_[index]}.Bytes(scratch_)).state;
  }

 private:
  const internal::Step& step_;
  KeyStore& store_;
  internal::KeyColumn keys_;
  Encoder scratch_;
};

}  // namespace joist::local
