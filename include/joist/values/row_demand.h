#pragma once

#include <optional>
#include <string>
#include <vector>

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
  /// With kKeep: the only columns that are used, whatever their types. Unset means all.
  std::optional<std::vector<std::string>> only;
  /// Whether the rows of a batch may all take one timestamp, which keeps the batch in one piece.
  bool ignores_timestamps = false;
  /// Columns that a step computes with. They keep the source's own types, whatever another
  /// consumer wants of them, so that the step means the same in any pipeline.
  std::vector<std::string> computed;
  bool computes_with_all = false;
};

/// Removes from a source's schema the columns that `demand.only` leaves out. All stay if it names
/// none, or one that is not there, so that the step which wants it can say what there is.
void KeepOnlyUsed(Schema& schema, const RowDemand& demand);

}  // namespace joist
