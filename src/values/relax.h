#pragma once

#include <vector>

#include "joist/values/schema.h"

namespace joist {

/// Lets a REQUIRED field be NULL.
inline void Relax(Field& field) {
  if (field.mode == Mode::kRequired) field.mode = Mode::kNullable;
}

/// At every depth.
inline void RelaxAll(std::vector<Field>& fields) {
  for (Field& field : fields) {
    Relax(field);
    RelaxAll(field.fields);
  }
}

}  // namespace joist
