#include <absl/strings/str_cat.h>

#include <optional>
#include <utility>
#include <vector>

#include "formats/proto/proto_encoder.h"
#include "io/bigquery/write/staging_tables.h"
#include "values/row_json.h"

namespace joist::bigquery {
namespace {

/// Requests end at about this size, so that several are on their way at once.
constexpr std::size_t kRequestBytes = 1 << 20;
constexpr const char* kStagingKey = "streams";

/// Which rows a request holds, kept until its reply in case the service refuses some.
class RowSources {
 public:
  void Add(const RowBatch& batch, std::int64_t row) {
    if (batches_.empty() || !batches_.back().SharesDataWith(batch)) batches_.push_back(batch);
    rows_.emplace_back(batches_.size() - 1, row);
  }

  FailedRow Fail(std::size_t index, const std::string& reason) const {
    return FailRow(batches_[rows_[index].first], rows_[index].second, "", reason);
  }

 private:
  std::vector<RowBatch> batches_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> rows_;
};

class StreamPart final : public PartWriter {
 public:
  explicit StreamPart(std::unique_ptr<PendingStream> stream) : stream_(std::move(stream)) {}

  void Write(const RowBatch& batch, std::vector<FailedRow>& refused) override {
    for (std::int64_t row = 0; row < batch.size(); ++row) {
      encoded_.clear();
      formats::AppendProtoRow(batch, row, encoded_);
      const std::size_t bytes = encoded_.size() + ProtoRows::kFramingBytes;
      if (bytes > PendingStream::kMaxRequestBytes) {
        refused_.push_back(FailRow(batch, row, "", TooLarge(encoded_.size())));
        continue;
      }
      if (rows_.message().size() + bytes > kRequestBytes) Send();
      rows_.Add(encoded_);
      sources_.Add(batch, row);
    }
    Report(refused);
  }

  Part Finish(std::vector<FailedRow>& refused) override {
    Send();
    Part part{stream_->name(), stream_->Finalize()};
    Report(refused);
    return part;
  }

 private:
  static std::string TooLarge(std::size_t bytes) {
    return absl::StrCat("the row takes ", bytes, " bytes, and the Storage Write API's limit is ",
                        PendingStream::kMaxRequestBytes);
  }

  void Send() {
    if (rows_.size() == 0) return;
    auto on_refused = [this, sources = std::exchange(sources_, {})](std::size_t index,
                                                                    const std::string& reason) {
      refused_.push_back(sources.Fail(index, reason));
    };
    stream_->Append(std::exchange(rows_, {}), std::move(on_refused));
  }

  void Report(std::vector<FailedRow>& refused) {
    for (FailedRow& row : std::exchange(refused_, {})) refused.push_back(std::move(row));
  }

  std::unique_ptr<PendingStream> stream_;
  std::string encoded_;
  ProtoRows rows_;
  RowSources sources_;
  std::vector<FailedRow> refused_;
};

/// Streams can only append to a table as it is. Anything more goes through a staging table.
bool AppendsDirectly(const WritePlan& plan) {
  return plan.options.write_disposition == WriteDisposition::kWriteAppend &&
         plan.destination.kept_schema && !plan.changes_kept_schema();
}

class StreamSink final : public Sink {
 public:
  StreamSink(Connection& connection, const WritePlan& plan)
      : storage_(connection.Storage(plan.destination.table.project)), plan_(plan) {
    if (!AppendsDirectly(plan)) staging_.emplace(connection, plan);
  }

  void Prepare() const override {
    if (staging_) staging_->Create(kStagingKey);
  }

  std::unique_ptr<PartWriter> OpenPart() const override {
    return std::make_unique<StreamPart>(
        storage_.OpenPendingStream(target(), *plan_.schema, staging_.has_value()));
  }

  void Commit(std::span<const Part> parts) const override {
    std::vector<std::string> streams;
    Part staged{kStagingKey};
    for (const Part& part : parts) {
      streams.push_back(part.name);
      staged.rows += part.rows;
    }
    if (!streams.empty()) storage_.Commit(target(), streams);
    if (staging_) staging_->Publish({&staged, 1});
  }

  /// The service collects streams that were not committed.
  void CleanUp() const override {
    if (staging_) staging_->Delete(kStagingKey);
  }

 private:
  TableReference target() const {
    return staging_ ? staging_->Reference(kStagingKey) : plan_.destination.table;
  }

  const StorageClient& storage_;
  const WritePlan& plan_;
  std::optional<StagingTables> staging_;
};

}  // namespace

std::unique_ptr<Sink> MakeStreamSink(Connection& connection, const WritePlan& plan) {
  return std::make_unique<StreamSink>(connection, plan);
}

}  // namespace joist::bigquery
