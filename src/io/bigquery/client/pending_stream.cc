#include <absl/strings/str_cat.h>
#include <grpcpp/completion_queue.h>

#include <deque>
#include <map>
#include <ranges>
#include <utility>

#include "formats/proto/proto_encoder.h"
#include "io/bigquery/client/storage_channel.h"

namespace joist::bigquery {
namespace {

using Kind = ServiceError::Kind;

/// What may await replies at once: enough for 160 MB/s from each thread at a round trip of 50 ms.
constexpr std::size_t kWindowBytes = 8 << 20;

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
  ProtoRows rows;
  PendingStream::OnRefused on_refused;
  bool maybe_written = false;  // these rows went to this offset on a connection that broke
};

/// Reports the rows that `reply` lists, and returns the others.
Unacknowledged WithoutRefusedRows(const Unacknowledged& sent,
                                  const api::AppendRowsResponse& reply) {
  std::map<std::size_t, std::string> reasons;
  for (const api::RowError& error : reply.row_errors()) reasons[error.index()] = error.message();
  if (reasons.rbegin()->first >= sent.rows.size()) {
    throw Error("BigQuery refused a row that was not sent");
  }
  ProtoRows kept;
  for (std::size_t row = 0; row < sent.rows.size(); ++row) {
    if (const auto reason = reasons.find(row); reason != reasons.end()) {
      sent.on_refused(row, reason->second);
    } else {
      kept.Add(sent.rows.row(row));
    }
  }
  const auto dropped = std::views::keys(reasons);
  return {std::move(kept),
          [report = sent.on_refused, gaps = std::vector(dropped.begin(), dropped.end())](
              std::size_t index, const std::string& reason) {
            for (const std::size_t gap : gaps) index += gap <= index ? 1 : 0;
            report(index, reason);
          }};
}

class PipelinedStream final : public PendingStream {
 public:
  PipelinedStream(std::shared_ptr<const StorageChannel> channel, std::string name,
                  const Schema& schema)
      : channel_(std::move(channel)),
        name_(std::move(name)),
        descriptor_(formats::MakeDescriptor(schema)),
        backoff_(channel_->retry) {}

  const std::string& name() const override { return name_; }

  void Append(ProtoRows rows, OnRefused on_refused) override {
    window_bytes_ += rows.message().size();
    window_.push_back({std::move(rows), std::move(on_refused)});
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
    api::AppendRowsRequest request;
    auto& data = *request.mutable_proto_rows();
    if (connection_ == nullptr) {
      connection_ = std::make_unique<AppendConnection>(*channel_, name_);
      next_offset_ = acknowledged_rows_;
      *data.mutable_writer_schema()->mutable_proto_descriptor() = descriptor_;
    }
    const ProtoRows& rows = window_[sent_++].rows;
    request.set_write_stream(name_);
    request.mutable_offset()->set_value(next_offset_);
    next_offset_ += std::ssize(rows);
    // On the wire, this is the field `rows`, without a string for each row.
    data.mutable_unknown_fields()->AddLengthDelimited(data.kRowsFieldNumber, rows.message());
    connection_->Send(request);
  }

  void TakeReply() {
    const api::AppendRowsResponse reply = connection_->Receive();
    if (!reply.row_errors().empty()) return DropRefusedRows(reply);
    const auto code = static_cast<grpc::StatusCode>(reply.error().code());
    if (code != grpc::ALREADY_EXISTS || !window_.front().maybe_written) {
      CheckStatus({code, reply.error().message()});
    }
    acknowledged_rows_ += std::ssize(window_.front().rows);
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

    Unacknowledged rest = WithoutRefusedRows(window_.front(), reply);
    PopFront();
    if (rest.rows.size() == 0) return;
    window_bytes_ += rest.rows.message().size();
    window_.push_front(std::move(rest));
  }

  void PopFront() {
    window_bytes_ -= window_.front().rows.message().size();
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
