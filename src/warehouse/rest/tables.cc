#include <nlohmann/json.hpp>

#include "warehouse/rest/call.h"

namespace joist::warehouse::methods {
namespace {

std::string EtagOf(const Table& table) { return table.id + "-" + std::to_string(table.version); }

// What a listing shows.
JsonValue Summary(const Table& table) {
  JsonValue resource = ParseObject(table.properties);
  resource["kind"] = "bigquery#table";
  resource["id"] = table.name.ToString();
  resource["tableReference"] = ToJson(table.name);
  resource["type"] = "TABLE";
  resource["creationTime"] = std::to_string(table.created);
  if (table.expires) resource["expirationTime"] = std::to_string(*table.expires);
  return resource;
}

JsonValue Resource(Transaction& transaction, const Table& table) {
  const DataFiles files = transaction.FilesOf(table.id);
  JsonValue resource = Summary(table);
  resource["etag"] = EtagOf(table);
  if (!table.schema->fields.empty()) resource["schema"] = ToJson(*table.schema);
  resource["numRows"] = std::to_string(TotalRows(files));
  resource["numBytes"] = std::to_string(TotalBytes(files));
  resource["lastModifiedTime"] = std::to_string(table.modified);
  resource["location"] = transaction.GetDataset(table.name.parent()).location;
  return resource;
}

// Sets all that a request may set.
void ReadResource(const JsonValue& resource, Table& table) {
  RequestFields fields(resource);
  table.name = ReadTableName(fields.Object("tableReference"));
  table.schema = ReadSchema(fields.Object("schema"));
  if (!table.schema) table.schema = Share({});
  table.properties = Serialize(ReadProperties(fields));
  table.expires = fields.Count("expirationTime");
  if (table.expires && *table.expires <= Now()) {
    throw Invalid("expirationTime must be in the future");
  }
  fields.Choice("type", {"TABLE"});
  fields.Disregard({"kind", "id", "etag", "selfLink", "creationTime", "lastModifiedTime", "numRows",
                    "numBytes", "location"});
  fields.RefuseOthers();
}

}  // namespace

HttpResponse InsertTable(const Call& call) {
  Table table;
  ReadResource(call.Body(), table);
  if (table.name.parent().ToString() != call.dataset().ToString()) {
    throw Invalid("tableReference names another dataset than the URL does");
  }
  Transaction transaction = call.store.Begin(Access::kWrite);
  if (transaction.FindTable(table.name)) throw AlreadyExists("Table " + table.name.ToString());
  CreateTable(transaction, table);
  const JsonValue resource = Resource(transaction, table);
  transaction.Commit();
  return Reply(resource);
}

HttpResponse GetTable(const Call& call) {
  Transaction transaction = call.store.Begin(Access::kRead);
  return Reply(Resource(transaction, transaction.GetTable(call.table())));
}

HttpResponse ListTables(const Call& call) {
  Transaction transaction = call.store.Begin(Access::kRead);
  std::vector<Table> tables = transaction.ListTables(transaction.GetDataset(call.dataset()).name,
                                                     call.Text("pageToken"), call.PageSize() + 1);
  JsonValue page;
  page["kind"] = "bigquery#tableList";
  if (std::ssize(tables) > call.PageSize()) {
    tables.pop_back();
    page["nextPageToken"] = tables.back().name.table;
  }
  for (const Table& table : tables) page["tables"].push_back(Summary(table));
  return Reply(page);
}

HttpResponse PatchTable(const Call& call) {
  const JsonValue patch = call.Body();
  Transaction transaction = call.store.Begin(Access::kWrite);
  const Table before = transaction.GetTable(call.table());
  call.CheckEtag(EtagOf(before));
  JsonValue resource = Resource(transaction, before);
  resource.merge_patch(patch);
  Table table = before;
  ReadResource(resource, table);
  if (table.name != before.name) throw Invalid("A table's name cannot change");
  if (const std::string why = ExplainMisfit(*before.schema, *table.schema);
      !why.empty() && !before.schema->fields.empty()) {
    throw SchemaMismatch(table.name, why);
  }
  transaction.SaveTable(table);
  resource = Resource(transaction, table);
  transaction.Commit();
  return Reply(resource);
}

HttpResponse DeleteTable(const Call& call) {
  Transaction transaction = call.store.Begin(Access::kWrite);
  transaction.DeleteTable(transaction.GetTable(call.table()));
  transaction.Commit();
  call.store.CollectGarbage();
  return {.status = 204};
}

}  // namespace joist::warehouse::methods
