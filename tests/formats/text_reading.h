#pragma once

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "formats/text/read_stream.h"
#include "support/rows.h"

namespace joist::test {

using Strings = std::vector<std::string>;

inline std::shared_ptr<arrow::io::BufferReader> OpenBytes(const std::string& bytes) {
  return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(bytes));
}

inline formats::TextInput InputOf(const std::string& bytes, const std::string& name = "f") {
  return {name, [bytes] { return OpenBytes(bytes); }};
}

struct Reading {
  std::string schema;
  std::vector<RowBatch> batches;
  Strings rows;       ///< as JSON
  Strings failures;   ///< as Describe gives them
  Strings originals;  ///< of the failures
};

/// Reads `bytes` as the file `f`. With no schema, it is inferred.
inline Reading Read(const formats::TextFormat& format, const std::string& bytes,
                    const std::string& schema = "", OtherColumns others = OtherColumns::kRefuse) {
  const formats::TextInput input = InputOf(bytes);
  const SchemaPtr used =
      Share(schema.empty() ? formats::InferSchema(format, {&input, 1}) : Schema::Parse(schema));
  Reading reading{used->ToString()};
  formats::ReadStream(format, input, used, others, [&](const RowBatch& batch) {
    reading.batches.push_back(batch);
    for (const FailedRow& row : batch.rejected()) {
      reading.failures.push_back(Describe(row));
      reading.originals.push_back(row.failed_row.text);
    }
  });
  reading.rows = JsonRows(reading.batches);
  return reading;
}

/// The message with which reading stops, or nothing if it does not.
inline std::string ErrorOf(const formats::TextFormat& format, const std::string& bytes,
                           const std::string& schema = "") {
  try {
    Read(format, bytes, schema);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace joist::test
