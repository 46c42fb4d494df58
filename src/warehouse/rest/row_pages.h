#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/rest/call.h"

// Rows in the `{"f": [{"v": ...}]}` form of tabledata.list and of query results.
namespace joist::warehouse {

struct PageRequest {
  std::string token;
  std::int64_t start = 0;
  std::optional<std::int64_t> max_rows;
  std::vector<std::string> fields;
  bool int64_timestamps = false;  ///< microseconds, where the default is seconds
};

PageRequest ReadPageRequest(const Call& call);

/// From the two fields of `formatOptions`; `output_format` is empty if it is absent.
bool WantsInt64Timestamps(bool use_int64, const std::string& output_format);

/// `reply` with `totalRows`, a page of `rows`, and a `pageToken` if more follow.
HttpResponse ReplyWithRows(Store& store, const TableName& table, const PageRequest& request,
                           JsonValue reply, bool with_schema);

}  // namespace joist::warehouse
