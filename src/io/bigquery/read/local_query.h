#pragma once

#include <string_view>

namespace joist::bigquery {

/// Whether a FROM or JOIN of the query names a table as `local.DATASET.TABLE` or
/// `local:DATASET.TABLE`, in backticks or not. Such a query runs in the local warehouse.
bool ReadsLocalTable(std::string_view query);

}  // namespace joist::bigquery
