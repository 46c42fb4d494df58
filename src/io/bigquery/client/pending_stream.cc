#include <absl/strings/str_cat.h>
#include <grpcpp/completion_queue.h>

#include <deque>
#include <map>
#include <numeric>
#include <utility>

#include "formats/proto/proto_encoder.h"
#include "io/bigquery/client/storage_channel.h"

namespace joist::bigquery {
namespace {

using Kind = ServiceError::Kind;

/// What may await replies at once: enough for 300 MB/s at a round trip of 50 ms.
constexpr std::size_t kWindowBytes = 16 << 20;

/// One AppendRows connection. A read is always posted, so neither side can block the other, and
/// every wait has a time limit. Once a method has thrown, the connection is spent.
class AppendConnection {
 public:
  AppendConnection(const StorageChannel& channel, const std::string& stream) {
    channel.Prepare(context_, "write_stream", stream);
    call_ = channel.write->AsyncAppendRows(&context_, &queue_, &writing_);
    Await([&] { return !writing_; });
    PostRead();
  }

  ~AppendConnection() {
    context_.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  /// A failure shows in Receive, after the replies that came before it.
  void Send(const api::AppendRowsRequest& request) {
    if (broken_) return;
    writing_ = true;
    call_->Write(request, &writing_);
    Await([&] { return !writing_; });
  }

  api::AppendRowsResponse Receive() {
    Await([&] { return !replies_.empty() || !reading_; });
    if (replies_.empty()) ThrowFinalStatus();
    api::AppendRowsResponse reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
  }

 private:
  void PostRead() {
    reading_ = true;
    call_->Read(&incoming_, &reading_);
  }

  /// Each operation's tag is the flag that says it is running.
  void Await(const std::function<bool()>& done) {
    while (!done()) {
      void* tag = nullptr;
      bool ok = false;
      const auto deadline = std::chrono::system_clock::now() + kReplyTimeout;
      if (queue_.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) {
        context_.TryCancel();  // which ends every operation
        continue;
      }
      *static_cast<bool*>(tag) = false;
      broken_ |= !ok;
      if (ok && tag == &reading_) {
        replies_.push_back(std::exchange(incoming_, {}));
        PostRead();
      }
    }
  }

  [[noreturn]] void ThrowFinalStatus() {
    grpc::Status status;
    bool finishing = true;
    call_->Finish(&status, &finishing);
    Await([&] { return !finishing; });
    CheckStatus(status);
    throw ServiceError(Kind::kTransient, "BigQuery closed a write connection");
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<api::AppendRowsRequest, api::AppendRowsResponse>>
      call_;
  api::AppendRowsResponse incoming_;
  std::deque<api::AppendRowsResponse> replies_;
  bool writing_ = true;
  bool reading_ = false;
  bool broken_ = false;
};

/// A request that the service has not yet acknowledged.
struct Unacknowledged {
  api::AppendRowsRequest request;
  std::vector<std::size_t> indexes;  // of the request's rows, among those first given
  std::function<void(std::size_t, const std::string&)> on_refused;
  std::size_t bytes = 0;
  bool maybe_written = false;  // these rows went to this offset on a connection that broke

  auto& rows() { return *request.mutable_proto_rows()->mutable_rows()->mutable_serialized_rows(); }
};

class PipelinedStream final : public PendingStream {
 public:
  PipelinedStream(std::shared_ptr<const StorageChannel> channel, std::string name,
                  const Schema& schema)
      : channel_(std::move(channel)),
        name_(std::move(name)),
        descriptor_(formats::MakeDescriptor(schema)),
        backoff_(channel_->retry) {}

  const std::string& name() const override { return name_; }

  void Append(ProtoRows rows) override {
    Unacknowledged& entry = window_.emplace_back();
    entry.on_refused = std::move(rows.on_refused);
    entry.indexes.resize(rows.rows.size());
    std::iota(entry.indexes.begin(), entry.indexes.end(), 0);
    entry.rows().Reserve(static_cast<int>(rows.rows.size()));
    for (std::string& row : rows.rows) {
      entry.bytes += sizeof(row) + row.size();
      entry.rows().Add(std::move(row));
    }
    window_bytes_ += entry.bytes;
    Advance(kWindowBytes);
  }

  std::int64_t Finalize() override {
    Advance(0);
    connection_.reset();
    api::FinalizeWriteStreamRequest request;
    request.set_name(name_);
    api::FinalizeWriteStreamResponse response;
    channel_->Call("name", name_, [&](grpc::ClientContext* context) {
      return channel_->write->FinalizeWriteStream(context, request, &response);
    });
    if (response.row_count() != acknowledged_rows_) {
      throw Error(absl::StrCat("stream ", name_, " holds ", response.row_count(), " rows, but ",
                               acknowledged_rows_, " were written"));
    }
    return acknowledged_rows_;
  }

 private:
  /// Sends what is unsent, and takes replies until at most `bytes` await theirs.
  void Advance(std::size_t bytes) {
    while (sent_ < window_.size() || window_bytes_ > bytes) {
      try {
        sent_ < window_.size() ? SendNext() : TakeReply();
      } catch (const ServiceError& error) {
        if (error.kind() != Kind::kTransient) throw;
        for (std::size_t i = 0; i < sent_; ++i) window_[i].maybe_written = true;
        Disconnect();
        backoff_.WaitOrThrow(error);
      }
    }
  }

  void SendNext() {
    const bool first = connection_ == nullptr;
    if (first) {
      connection_ = std::make_unique<AppendConnection>(*channel_, name_);
      next_offset_ = acknowledged_rows_;
    }
    Unacknowledged& entry = window_[sent_++];
    entry.request.set_write_stream(name_);
    entry.request.mutable_offset()->set_value(next_offset_);
    next_offset_ += entry.rows().size();
    auto& data = *entry.request.mutable_proto_rows();
    if (first) *data.mutable_writer_schema()->mutable_proto_descriptor() = descriptor_;
    connection_->Send(entry.request);
    data.clear_writer_schema();
  }

  void TakeReply() {
    const api::AppendRowsResponse reply = connection_->Receive();
    if (!reply.row_errors().empty()) return DropRefusedRows(reply);
    const auto code = static_cast<grpc::StatusCode>(reply.error().code());
    if (code != grpc::ALREADY_EXISTS || !window_.front().maybe_written) {
      CheckStatus({code, reply.error().message()});
    }
    acknowledged_rows_ += window_.front().rows().size();
    PopFront();
    --sent_;
    backoff_.Reset();
  }

  /// The whole request was refused, and so is each one after it, for the gap in the offsets.
  /// All go again, once the service has answered them, so that none can land at its old offset.
  void DropRefusedRows(const api::AppendRowsResponse& reply) {
    for (std::size_t i = 1; i < sent_; ++i) connection_->Receive();
    Disconnect();
    for (Unacknowledged& entry : window_) entry.maybe_written = false;

    std::map<std::int64_t, std::string> reasons;
    for (const api::RowError& error : reply.row_errors()) reasons[error.index()] = error.message();
    Unacknowledged& entry = window_.front();
    int kept = 0;
    for (int row = 0; row < entry.rows().size(); ++row) {
      if (const auto reason = reasons.find(row); reason != reasons.end()) {
        entry.on_refused(entry.indexes[row], reason->second);
      } else {
        entry.indexes[kept] = entry.indexes[row];
        entry.rows().SwapElements(kept++, row);
      }
    }
    if (kept == entry.rows().size()) throw Error("BigQuery refused a row that was not sent");
    entry.rows().DeleteSubrange(kept, entry.rows().size() - kept);
    if (kept == 0) PopFront();
  }

  void PopFront() {
    window_bytes_ -= window_.front().bytes;
    window_.pop_front();
  }

  void Disconnect() {
    connection_.reset();
    sent_ = 0;
  }

  std::shared_ptr<const StorageChannel> channel_;
  std::string name_;
  google::protobuf::DescriptorProto descriptor_;
  Backoff backoff_;
  std::unique_ptr<AppendConnection> connection_;
  std::deque<Unacknowledged> window_;
  std::size_t window_bytes_ = 0;
  std::size_t sent_ = 0;  // how many of the window went out on this connection
  std::int64_t acknowledged_rows_ = 0;
  std::int64_t next_offset_ = 0;
};

}  // namespace

std::unique_ptr<PendingStream> MakePendingStream(std::shared_ptr<const StorageChannel> channel,
                                                 std::string name, const Schema& schema) {
  return std::make_unique<PipelinedStream>(std::move(channel), std::move(name), schema);
}

}  // namespace joist::bigquery
