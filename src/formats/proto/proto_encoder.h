#pragma once

#include <cstdint>
#include <string>

#include "joist/values/row_batch.h"

namespace google::protobuf {
class DescriptorProto;
}  // namespace google::protobuf

// Rows as the Storage Write API takes them.
namespace joist::formats {

/// The self-contained proto2 message that AppendProtoRow writes for rows of `schema`.
google::protobuf::DescriptorProto MakeDescriptor(const Schema& schema);

/// Appends one row, serialized. A NULL is an unset field.
void AppendProtoRow(const RowBatch& batch, std::int64_t row, std::string& out);

}  // namespace joist::formats
