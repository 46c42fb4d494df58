#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "formats/proto/wire.h"
#include "joist/values/column.h"
#include "values/row_failures.h"
#include "values/text.h"

namespace joist::formats {

/// The protobuf types that BigQuery takes for a column without members.
enum class ProtoKind {
  kBool,
  kInt32,
  kInt64,
  kUInt32,
  kUInt64,
  kEnum,
  kFloat,
  kDouble,
  kString,
  kBytes,
  kTimestamp,  ///< google.protobuf.Timestamp
  kDuration,
};

/// BigQuery's table of supported protocol buffer types.
bool ColumnTakes(Type column, ProtoKind kind);

/// How one field of a client's message becomes a column's value.
struct ProtoScalar {
  WireType wire_type() const;

  /// `value` has wire_type().
  MaybeFault Append(WireValue value, ColumnBuilder& column) const;

  ProtoKind kind = ProtoKind::kBool;
  bool wrapped = false;  ///< in a message such as google.protobuf.Int64Value
  TextParser parser = nullptr;
  std::map<std::int32_t, std::string> enum_names;
};

}  // namespace joist::formats
