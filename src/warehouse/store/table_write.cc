#include "warehouse/store/table_write.h"

namespace joist::warehouse {
namespace {

SchemaPtr BindingSchema(const std::optional<Table>& table, const TableWrite& write) {
  const bool binds =
      table && !table->schema->fields.empty() && write.disposition != WriteDisposition::kTruncate;
  return binds ? table->schema : nullptr;
}

// The table, if it exists, once the dispositions are known to allow the write.
std::optional<Table> FindDestination(Transaction& transaction, const TableWrite& write) {
  if (write.table.project != kLocalProject) transaction.GetDataset(write.table.parent());
  std::optional<Table> table = transaction.FindTable(write.table);
  if (!table && !write.may_create) throw NotFound("Table " + write.table.ToString());
  if (table && write.disposition == WriteDisposition::kEmpty &&
      !transaction.LastFilesOf(table->id, 1).empty()) {
    throw AlreadyExists("Table " + write.table.ToString());
  }
  return table;
}

SchemaPtr SchemaAfter(const std::optional<Table>& table, const TableWrite& write,
                      const SchemaPtr& incoming) {
  SchemaPtr schema = incoming;
  if (const SchemaPtr binding = BindingSchema(table, write)) {
    try {
      schema = Share(MergeSchemas(*binding, *incoming, write.updates));
    } catch (const ApiError& error) {
      throw SchemaMismatch(write.table, error.what());
    }
  }
  schema->Validate();
  CheckColumnNames(schema->fields);
  return schema;
}

}  // namespace

SchemaPtr BindingSchema(Transaction& transaction, const TableWrite& write) {
  return BindingSchema(FindDestination(transaction, write), write);
}

SchemaPtr PlanWrite(Transaction& transaction, const TableWrite& write, const SchemaPtr& incoming) {
  return SchemaAfter(FindDestination(transaction, write), write, incoming);
}

void Publish(Transaction& transaction, const TableWrite& write, const SchemaPtr& schema,
             const DataFiles& files) {
  const std::optional<Table> existing = FindDestination(transaction, write);
  Table table = existing.value_or(
      Table{.name = write.table, .properties = write.properties, .expires = write.expires});
  table.schema = SchemaAfter(existing, write, schema);
  if (const std::string why = ExplainMisfit(*schema, *table.schema); !why.empty()) {
    throw SchemaMismatch(write.table, why);
  }
  if (!existing) {
    CreateTable(transaction, table);
  } else {
    if (write.disposition == WriteDisposition::kTruncate ||
        write.disposition == WriteDisposition::kTruncateData) {
      transaction.RemoveFiles(table.id);
      ++table.generation;
    }
    transaction.SaveTable(table);
  }
  transaction.AddFiles(table.id, files);
}

void CreateTable(Transaction& transaction, Table& table) {
  if (table.name.project == kLocalProject && !transaction.FindDataset(table.name.parent())) {
    Dataset dataset{.name = table.name.parent()};
    transaction.SaveDataset(dataset);
  }
  const Dataset dataset = transaction.GetDataset(table.name.parent());
  if (!table.expires && dataset.table_lifetime) table.expires = Now() + *dataset.table_lifetime;
  transaction.SaveTable(table);
}

ApiError SchemaMismatch(const TableName& table, const std::string& why) {
  return Invalid("Provided Schema does not match Table " + table.ToString() + ". " + why);
}

}  // namespace joist::warehouse
