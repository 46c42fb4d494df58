#pragma once

#include <memory>

#include "formats/text/shape.h"
#include "formats/text/text_format.h"

namespace joist::formats {

// The two passes over the chunks of a JSON lines file: see Dialect.
std::unique_ptr<ChunkParser> MakeJsonParser(SchemaPtr schema, OtherColumns others);
Shape SurveyJson(const Chunk& chunk);

}  // namespace joist::formats
