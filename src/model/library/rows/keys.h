#pragma once

#include <span>
#include <string>
#include <vector>

#include "joist/model/internal/keys.h"
#include "joist/values/row.h"

namespace joist::rows {

enum class KeyUse { kGroup, kJoin };

/// The positions of the fields to group or join by. Throws FieldError for a type whose equal values
/// may be spelt differently, and in a join for one that may hide a NULL.
std::vector<std::size_t> FindKeys(const Schema& schema, std::span<const std::string> names,
                                  KeyUse use);

/// Appends cells that DecodeCell reads back, with one zero and one NaN.
void EncodeKey(const RowBatch& rows, std::span<const std::size_t> columns, std::int64_t row,
               Encoder& key);

/// Adds what EncodeKey gives for each row.
void AddKeys(const RowBatch& rows, std::span<const std::size_t> columns, internal::KeyColumn& keys);

}  // namespace joist::rows
