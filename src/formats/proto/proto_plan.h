#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/proto/proto_scalar.h"
#include "joist/values/schema.h"

namespace google::protobuf {
class DescriptorProto;
}  // namespace google::protobuf

namespace joist::formats {

/// Where one field of a client's message goes.
struct FieldPlan {
  std::uint64_t number = 0;
  std::size_t column = 0;
  std::optional<ProtoScalar> scalar;
  std::vector<FieldPlan> members;  ///< where it is no scalar; by number

  /// The descriptor's default, which an unset field takes. Clients use it to send proto3's zeros.
  struct Default {
    std::uint64_t bits = 0;
    std::string bytes;
  };
  std::optional<Default> fallback;
};

/// The fields of a row, by number. Throws as ProtoDecoder's constructor does.
std::vector<FieldPlan> PlanRow(const google::protobuf::DescriptorProto& row, const Schema& table);

}  // namespace joist::formats
