#include "warehouse/store/compaction.h"

#include "warehouse/store/new_files.h"
#include "warehouse/store/scan.h"

namespace joist::warehouse {
namespace {

constexpr std::size_t kMinRun = 16;
constexpr std::int64_t kMaxRun = 1024;
constexpr std::int64_t kSmallFileBytes = 1 << 20;
constexpr std::int64_t kMaxRunBytes = 32 << 20;

// A file joins the run only if it has no more rows than those after it together. So the file that
// holds a row at least doubles with each rewrite, and there are few rewrites.
DataFiles RunToMerge(const DataFiles& tail) {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  auto first = tail.end();
  while (first != tail.begin() && bytes < kMaxRunBytes) {
    const DataFile& file = first[-1];
    if (file.bytes >= kSmallFileBytes || (rows > 0 && file.rows > rows)) break;
    rows += file.rows;
    bytes += file.bytes;
    --first;
  }
  return {first, tail.end()};
}

}  // namespace

void CompactTail(Store& store, const TableName& name) noexcept {
  try {
    Table table;
    DataFiles run;
    {
      Transaction transaction = store.Begin(Access::kRead);
      table = transaction.GetTable(name);
      run = RunToMerge(transaction.LastFilesOf(table.id, kMaxRun));
    }
    if (run.size() < kMinRun) return;
    NewFiles merged(store);
    Scan(store, run, table.schema, {}, [&](const RowBatch& batch) {
      merged.Write(batch);
      return true;
    });
    const DataFile replacement = merged.Seal().at(0);
    Transaction transaction = store.Begin(Access::kWrite);
    if (!transaction.ReplaceFiles(table.id, run, replacement)) return;
    transaction.Commit();
    merged.Keep();
    store.CollectGarbage();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next append tries again
  }
}

}  // namespace joist::warehouse
