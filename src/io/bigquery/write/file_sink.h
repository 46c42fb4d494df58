#pragma once

#include <arrow/io/type_fwd.h>

#include "io/bigquery/write/sink.h"

namespace joist::bigquery {

/// Stages load files in a folder that BigQuery can read, and commits them with one load job.
class FileSink : public Sink {
 public:
  /// `folder` is a URI that belongs to this write alone.
  FileSink(Connection& connection, const WritePlan& plan, std::string folder)
      : connection_(connection), plan_(plan), folder_(std::move(folder)) {}

  std::unique_ptr<PartWriter> OpenPart() const final;
  void Commit(std::span<const Part> parts) const final;

 protected:
  /// Without the URI's scheme.
  std::string folder_path() const { return folder_.substr(folder_.find("://") + 3); }

 private:
  virtual std::shared_ptr<arrow::io::OutputStream> Create(const std::string& path) const = 0;

  Connection& connection_;
  const WritePlan& plan_;
  std::string folder_;
};

}  // namespace joist::bigquery
