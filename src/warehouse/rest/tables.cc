#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>

#include "warehouse/rest/call.h"
#include "warehouse/rest/listing.h"
#include "warehouse/store/partition_files.h"
#include "warehouse/store/projection.h"
#include "warehouse/table_resource.h"

namespace joist::warehouse::methods {
namespace {

std::string EtagOf(const Table& table) { return table.id + "-" + std::to_string(table.version); }

JsonValue Resource(Transaction& transaction, const Table& table, const DataFiles& files) {
  JsonValue resource = TableSummary(table);
  resource["etag"] = EtagOf(table);
  if (!table.schema->fields.empty()) resource["schema"] = ToJson(*table.schema);
  resource["numRows"] = std::to_string(TotalRows(files));
  resource["numBytes"] = std::to_string(TotalBytes(files));
  resource["lastModifiedTime"] = std::to_string(table.modified);
  resource["location"] = transaction.GetDataset(table.name.parent()).location;
  return resource;
}

JsonValue Resource(Transaction& transaction, const Table& table) {
  return Resource(transaction, table, transaction.FilesOf(table.id));
}

// Checks a view's query, which may take long, and gives the view the schema of its result.
void DescribeView(Store& store, Table& view) {
  const JsonValue query = {{"query", view.traits.view},
                           {"useLegacySql", false},
                           {"destinationTable", ToJson(view.name)}};
  const JsonValue statistics = DryRunQuery(RequestFields(query), view.name.project, store);
  view.schema = ReadSchema(RequestFields(statistics.at("query").at("schema")));
}

// `body` is a patch, or else all that the table is to have.
HttpResponse Change(const Call& call, const JsonValue& body, bool keeps_the_rest) {
  const TableName name = call.table();
  if (!name.decorator.empty()) throw Invalid("A partition cannot be updated: " + name.ToString());
  while (true) {
    Settle(call.store, name);
    const Table before = call.store.Begin(Access::kRead).GetTable(name);
    call.CheckEtag(EtagOf(before));
    JsonValue resource = keeps_the_rest ? TableSummary(before) : JsonValue::object();
    resource["tableReference"] = ToJson(name);
    resource["schema"] = ToJson(*before.schema);
    resource.merge_patch(body);
    Table table = before;
    ReadTableResource(resource, table);
    if (!table.traits.view.empty() && table.traits.view != before.traits.view) {
      DescribeView(call.store, table);
    }

    Transaction transaction = call.store.Begin(Access::kWrite);
    const Table now = transaction.GetTable(name);
    if (EtagOf(now) != EtagOf(before)) continue;
    table.generation = now.generation;
    ChangeTable(transaction, now, table);
    resource = Resource(transaction, table);
    transaction.Commit();
    return Reply(resource);
  }
}

JsonValue Describe(Store& store, const TableName& name) {
  if (name.decorator.empty()) {
    Settle(store, name);
    Transaction transaction = store.Begin(Access::kRead);
    return Resource(transaction, transaction.GetTable(name));
  }
  Snapshot snapshot(store);
  Snapshot::Entry partition = snapshot.Add(name);
  partition.table.name = name;
  Transaction transaction = store.Begin(Access::kRead);
  return Resource(transaction, partition.table, partition.files);
}

}  // namespace

HttpResponse InsertTable(const Call& call) {
  Table table;
  ReadTableResource(call.Body(), table);
  if (table.name.parent().ToString() != call.dataset().ToString()) {
    throw Invalid("tableReference names another dataset than the URL does");
  }
  if (!table.traits.view.empty()) DescribeView(call.store, table);
  Transaction transaction = call.store.Begin(Access::kWrite);
  if (transaction.FindTable(table.name)) throw AlreadyExists("Table " + table.name.ToString());
  CreateTable(transaction, table);
  const JsonValue resource = Resource(transaction, table);
  transaction.Commit();
  return Reply(resource);
}

HttpResponse GetTable(const Call& call) {
  JsonValue resource = Describe(call.store, call.table());
  const std::vector<std::string> selected =
      absl::StrSplit(call.Text("selectedFields"), ',', absl::SkipEmpty());
  if (!selected.empty() && resource.contains("schema")) {
    resource["schema"] =
        ToJson(SelectFields(*ReadSchema(RequestFields(resource["schema"])), selected));
  }
  return Reply(resource);
}

HttpResponse ListTables(const Call& call) {
  const auto fetch = [&](const std::string& after, std::int64_t count) {
    Transaction transaction = call.store.Begin(Access::kRead);
    return transaction.ListTables(transaction.GetDataset(call.dataset()).name, after, count);
  };
  return ReplyWithListing(
      call, "bigquery#tableList", "tables", fetch, [](const Table& it) { return it.name.table; },
      TableSummary);
}

HttpResponse PatchTable(const Call& call) {
  return Change(call, call.Body(), /*keeps_the_rest=*/true);
}

HttpResponse UpdateTable(const Call& call) {
  return Change(call, call.Body(), /*keeps_the_rest=*/false);
}

HttpResponse DeleteTable(const Call& call) {
  if (const TableName name = call.table(); name.decorator.empty()) {
    Transaction transaction = call.store.Begin(Access::kWrite);
    transaction.DeleteTable(transaction.GetTable(name));
    transaction.Commit();
  } else {
    DeletePartition(call.store, name);
  }
  call.store.CollectGarbage();
  return {.status = 204};
}

}  // namespace joist::warehouse::methods
