#include "model/library/rows/shards.h"

#include <algorithm>

#include "joist/model/internal/broadcast.h"
#include "joist/model/internal/grouper.h"
#include "model/library/rows/keys.h"
#include "values/gather.h"

namespace joist::rows {

bool CanShard(const internal::AnyCollection& input) {
  return internal::FiresAtTheEnd(input) && input.windowing().trigger == Trigger();
}

ShardedKeys::ShardedKeys(const internal::KeyColumn& keys, int level) {
  // Not as SlotHash mixes, since the keys of a shard must differ in the bits that its table takes.
  constexpr std::uint64_t kMixer = 0xD6E8FEB86659FD93;
  std::vector<std::uint32_t> shards(keys.size());
  std::ranges::transform(keys.keys(), shards.begin(), [level](const auto& key) {
    return static_cast<Shard>(key.Hash() * kMixer >> (56 - level * 8));
  });
  starts_ = internal::GroupStarts(shards, kShards);
  order_ = internal::SortByGroup(shards, starts_);
}

void ShardedRows::Add(const RowBatch& rows) {
  keys_.Clear();
  AddKeys(rows, key_columns_, keys_);
  const ShardedKeys sharded(keys_);
  for (std::size_t shard = 0; shard < kShards; ++shard) {
    if (sharded[shard].empty()) continue;
    if (!open_[shard]) open_[shard].emplace(schema_);
    open_[shard]->KeepRows(std::ssize(sharded[shard]));
  }
  // One column at a time stays in the cache.
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    const ColumnView& column = rows.column(kept_[i]);
    for (std::size_t shard = 0; shard < kShards; ++shard) {
      if (open_[shard]) Gather(column, sharded[shard], open_[shard]->column(i));
    }
    bytes_ += ValueBytes(column, 0, rows.size());
  }
}

std::vector<ShardRows> ShardedRows::Take() {
  std::vector<ShardRows> pieces;
  for (std::size_t shard = 0; shard < kShards; ++shard) {
    if (!open_[shard] || open_[shard]->size() == 0) continue;
    pieces.push_back({static_cast<Shard>(shard), open_[shard]->Finish()});
  }
  bytes_ = 0;
  return pieces;
}

}  // namespace joist::rows
