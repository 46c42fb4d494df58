#pragma once

#include <vector>

#include "joist/values/schema.h"
#include "values/relax.h"

// How a table's schema changes to suit the rows of a write.
namespace joist::bigquery::writing {

struct Evolution {
  bool add = false;
  bool relax = false;
  /// The offer is the user's own schema, so a difference is a mistake. Otherwise rows decide: each
  /// is converted to the table's types, and fails alone if it does not fit.
  bool strict = false;
};

/// `table` itself if nothing changes. Throws Error only if `may.strict`.
SchemaPtr Evolve(const SchemaPtr& table, const Schema& offered, const Evolution& may);

/// Whether `table` has each of `offered`, at every depth.
bool HasAll(const std::vector<Field>& table, const std::vector<Field>& offered);

/// Has `fields` take in others that were inferred apart, so that the values of both fit.
void Widen(std::vector<Field>& fields, const std::vector<Field>& others);

bool HasDefault(const Field& field);

}  // namespace joist::bigquery::writing
