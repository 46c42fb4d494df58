#pragma once

#include <algorithm>

#include "joist/yaml/spec.h"
#include "model/library/rows/columns.h"

namespace joist::yaml {

using rows::AsHints;
using rows::DemandToCompute;
using rows::DropHints;
using rows::IsAmong;

/// The position of a field. Throws SpecError, with a suggestion, at `where`.
inline std::size_t RequireField(const Schema& schema, const std::string& name, const Spec& where) {
  return where.Blame([&] { return rows::RequireField(schema, name); });
}

/// The position of a scalar among the `known` names for `what`. Throws SpecError, with a
/// suggestion.
inline std::size_t RequireAmong(std::span<const std::string> known, const Spec& name,
                                std::string_view what) {
  const auto found = std::ranges::find(known, name.Text());
  if (found == known.end()) name.FailAsUnknown(what, known);
  return found - known.begin();
}

/// Inside a plan. Throws SpecError if the rows have no planned schema, which `user` needs.
inline const Schema& RequireSchema(const PCollection<Row>& rows, const std::string& user,
                                   const Spec& where) {
  if (!rows.schema())
    where.Fail(user + " needs to know its input's fields: give the source a `schema`");
  return *rows.schema();
}

}  // namespace joist::yaml
