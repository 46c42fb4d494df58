#pragma once

#include <parquet/type_fwd.h>

#include <memory>
#include <span>

#include "formats/parquet/parquet_writer.h"

namespace parquet {
class SchemaDescriptor;
}

namespace joist::formats {

/// How Arrow is to encode each column of a file that starts with `sample`. Dictionaries,
/// statistics and compression are most of a writer's time, so each is used only where it pays.
std::shared_ptr<parquet::WriterProperties> ChooseEncodings(const parquet::SchemaDescriptor& layout,
                                                           std::span<const RowBatch> sample,
                                                           ParquetTuning tuning);

}  // namespace joist::formats
