// A copy lists its sources' files under the destination too, and moves no data.
#include <nlohmann/json.hpp>

#include "warehouse/jobs/task.h"

namespace joist::warehouse {
namespace {

constexpr std::size_t kMaxSources = 1200;

void Copy(const std::vector<TableName>& sources, const TableWrite& write, JobRun& run) {
  Transaction transaction = run.store().Begin(Access::kWrite);
  const SchemaPtr schema = transaction.GetTable(sources.front()).schema;
  DataFiles files;
  for (const TableName& name : sources) {
    const Table source = transaction.GetTable(name);
    if (source.schema->ToString() != schema->ToString()) {
      throw Invalid("Tables " + sources.front().ToString() + " and " + name.ToString() +
                    " have different schemas, and cannot be copied together");
    }
    const DataFiles more = transaction.FilesOf(source.id);
    files.insert(files.end(), more.begin(), more.end());
  }
  Publish(transaction, write, schema, files);
  JsonValue statistics;
  statistics["copy"]["copiedRows"] = std::to_string(TotalRows(files));
  statistics["copy"]["copiedLogicalBytes"] = std::to_string(TotalBytes(files));
  run.Succeed(transaction, statistics);
}

}  // namespace

Task PrepareCopy(RequestFields copy) {
  std::vector<TableName> sources;
  for (const RequestFields& source : copy.Objects("sourceTables")) {
    sources.push_back(ReadTableName(source));
  }
  if (sources.empty()) sources.push_back(ReadTableName(copy.Object("sourceTable")));
  if (sources.size() > kMaxSources) throw Invalid("A copy job takes up to 1200 source tables");
  const TableWrite write = ReadTableWrite(copy, WriteDisposition::kEmpty);
  if (write.disposition == WriteDisposition::kTruncateData || write.updates.add_fields ||
      write.updates.relax_fields) {
    throw Invalid("A copy job takes neither WRITE_TRUNCATE_DATA nor schemaUpdateOptions");
  }
  copy.Choice("operationType", {"COPY", "OPERATION_TYPE_UNSPECIFIED"});
  copy.RefuseOthers();
  return {write.table, [=](JobRun& run) { Copy(sources, write, run); }};
}

}  // namespace joist::warehouse
