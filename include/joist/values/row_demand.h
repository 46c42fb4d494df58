#pragma once

#include "joist/values/schema.h"

namespace joist {

/// What becomes of a column that a schema does not name.
enum class OtherColumns {
  kRefuse,  ///< a row with a value in it fails
  kIgnore,  ///< it is dropped, and need not be read
  kKeep,    ///< it stays, with a type inferred where the source has none
};

/// What the consumers of rows will convert them to, told to the reader so that text is converted
/// once, straight to its final type. A reader may ignore it, so consumers still conform each batch.
struct RowDemand {
  /// Null means no preference. With kKeep it only gives types to columns that the source has.
  SchemaPtr schema;
  OtherColumns others = OtherColumns::kKeep;
  /// Whether RowBatch::rejected() reaches a step that reports it. If not, a bad row is an error.
  bool takes_rejected = false;
};

}  // namespace joist
