#pragma once

#include <arrow/io/type_fwd.h>

#include "io/bigquery/write/sinks/load_file.h"
#include "io/bigquery/write/sinks/sink.h"

namespace joist::bigquery::writing {

/// A part that is one load file. Whoever derives from it finishes the file, and sends it on.
class LoadFilePart : public PartWriter {
 public:
  void Write(const RowBatch& batch) final;
  bool full() const final { return file_.full(); }

 protected:
  /// `most_bytes` holds unless the options ask for smaller files.
  LoadFilePart(const Context& context, const SchemaPtr& schema,
               std::shared_ptr<arrow::io::OutputStream> sink, std::string name,
               std::int64_t most_bytes);

  LoadFile& file() { return file_; }

 private:
  LoadFile file_;
};

/// Stages load files in a folder that BigQuery can read, and commits them with one load job.
class FileSink : public Sink {
 public:
  /// `folder` is a URI that belongs to this write alone.
  FileSink(Context& context, const TargetPtr& target, std::string folder)
      : Sink(context, target), folder_(std::move(folder)) {}

  std::unique_ptr<PartWriter> OpenPart() const final;
  std::optional<std::string> Commit(const Commitment& commitment) const final;

 private:
  virtual std::shared_ptr<arrow::io::OutputStream> Create(const std::string& uri) const = 0;
  virtual void Remove(const std::string& uri) const = 0;

  nlohmann::json LoadOf(std::span<const Part> files) const;
  std::string LoadAtOnce(const Commitment& commitment, std::span<const Part> files) const;
  std::string LoadInSteps(Commitment commitment,
                          const std::vector<std::span<const Part>>& lists) const;

  std::string folder_;
};

}  // namespace joist::bigquery::writing
