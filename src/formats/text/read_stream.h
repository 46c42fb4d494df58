#pragma once

#include <arrow/io/type_fwd.h>

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "formats/text/text_format.h"

// Reading whole streams of CSV or JSON lines, plain or compressed with gzip or zstd.
namespace joist::formats {

struct TextInput {
  std::string name;  ///< for messages
  /// Opens the bytes from their start. Inference calls it once, and so does reading.
  std::function<std::shared_ptr<arrow::io::InputStream>()> open;
};

/// The columns of all of the inputs, each with a type that every one of its values survives, or
/// else with the type that `hints` (which may be null) gives it. Inputs with no record and no
/// header have no columns.
Schema InferSchema(const TextFormat& format, std::span<const TextInput> inputs,
                   const Schema* hints = nullptr, int threads = 1);

/// Passes every row to `consume`, in order, on the calling thread. Bad rows are in each batch's
/// rejected(). `others` is kRefuse or kIgnore.
void ReadStream(const TextFormat& format, const TextInput& input, const SchemaPtr& schema,
                OtherColumns others, const BatchConsumer& consume);

}  // namespace joist::formats
