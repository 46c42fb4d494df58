#pragma once

#include <optional>
#include <string>

#include "warehouse/api_error.h"
#include "warehouse/store/catalog.h"
#include "warehouse/store/schema_rules.h"

namespace joist::warehouse {

enum class WriteDisposition { kAppend, kEmpty, kTruncate, kTruncateData };

/// What a job does to its destination.
struct TableWrite {
  TableName table;
  bool may_create = true;
  WriteDisposition disposition = WriteDisposition::kAppend;
  SchemaUpdates updates;
  /// For a table that the write creates.
  std::string properties = "{}";
  std::optional<std::int64_t> expires;
};

/// The table's schema if the write must keep to it, or else null.
SchemaPtr BindingSchema(Transaction& transaction, const TableWrite& write);

/// The schema that the table would have after the write, which rows are converted to.
/// Throws the ApiError that Publish would throw now, so that a doomed job stops early.
SchemaPtr PlanWrite(Transaction& transaction, const TableWrite& write, const SchemaPtr& incoming);

/// Makes sealed files of valid rows of `schema` part of the table, which may have changed since
/// PlanWrite. Throws ApiError if they no longer fit.
void Publish(Transaction& transaction, const TableWrite& write, const SchemaPtr& schema,
             const DataFiles& files);

/// Saves a table that does not exist yet, and its dataset too in the project `local`.
void CreateTable(Transaction& transaction, Table& table);

ApiError SchemaMismatch(const TableName& table, const std::string& why);

}  // namespace joist::warehouse
