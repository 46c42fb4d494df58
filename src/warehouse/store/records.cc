#include "warehouse/store/records.h"

#include <chrono>

namespace joist::warehouse {

std::int64_t Now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

std::int64_t TotalRows(const DataFiles& files) {
  std::int64_t total = 0;
  for (const DataFile& file : files) total += file.rows;
  return total;
}

std::int64_t TotalBytes(const DataFiles& files) {
  std::int64_t total = 0;
  for (const DataFile& file : files) total += file.bytes;
  return total;
}

}  // namespace joist::warehouse
