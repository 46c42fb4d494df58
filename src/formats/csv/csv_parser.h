#pragma once

#include <memory>

#include "formats/csv/csv_layout.h"
#include "formats/text/shape.h"

namespace joist::formats {

// The two passes over the chunks of a CSV file: see Dialect.
std::unique_ptr<ChunkParser> MakeCsvParser(const CsvLayout& layout, SchemaPtr schema,
                                           OtherColumns others);
Shape SurveyCsv(const CsvLayout& layout, const Chunk& chunk);

}  // namespace joist::formats
