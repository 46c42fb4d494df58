// The only file that includes gRPC, which is slow to compile.
#include "warehouse/grpc/storage_server.h"

#include <google/cloud/bigquery/storage/v1/storage.grpc.pb.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "warehouse/api_error.h"
#include "warehouse/grpc/resource_names.h"
#include "warehouse/grpc/storage_api.h"

namespace joist::warehouse {
namespace {

// Above the API's own limit, so that a request just past that gets the API's own error.
constexpr int kMaxMessageBytes = 64 << 20;

grpc::Status Serve(const std::function<void()>& method) {
  try {
    method();
    return grpc::Status::OK;
  } catch (const std::exception&) {
    const google::rpc::Status status = CurrentStatus();
    return {static_cast<grpc::StatusCode>(status.code()), status.message(),
            status.details().empty() ? "" : status.SerializeAsString()};
  }
}

class ReadService final : public v1::BigQueryRead::Service {
 public:
  explicit ReadService(Store& store) : store_(store) {}

  grpc::Status CreateReadSession(grpc::ServerContext*, const v1::CreateReadSessionRequest* request,
                                 v1::ReadSession* reply) override {
    return Serve([&] { *reply = warehouse::CreateReadSession(store_, *request); });
  }

  grpc::Status ReadRows(grpc::ServerContext*, const v1::ReadRowsRequest* request,
                        grpc::ServerWriter<v1::ReadRowsResponse>* writer) override {
    return Serve([&] {
      warehouse::ReadRows(store_, *request, [&](const auto& rows) { return writer->Write(rows); });
    });
  }

  grpc::Status SplitReadStream(grpc::ServerContext*, const v1::SplitReadStreamRequest* request,
                               v1::SplitReadStreamResponse* reply) override {
    return Serve([&] { *reply = warehouse::SplitReadStream(store_, *request); });
  }

 private:
  Store& store_;
};

class WriteService final : public v1::BigQueryWrite::Service {
 public:
  explicit WriteService(Store& store) : store_(store), streams_(store) {}

  grpc::Status CreateWriteStream(grpc::ServerContext*, const v1::CreateWriteStreamRequest* request,
                                 v1::WriteStream* reply) override {
    return Serve([&] { *reply = warehouse::CreateWriteStream(store_, streams_, *request); });
  }

  grpc::Status AppendRows(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::AppendRowsResponse, v1::AppendRowsRequest>* call) override {
    return Serve([&] {
      AppendConnection connection(streams_);
      v1::AppendRowsRequest request;
      while (call->Read(&request) && call->Write(connection.Append(request))) {
      }
    });
  }

  grpc::Status GetWriteStream(grpc::ServerContext*, const v1::GetWriteStreamRequest* request,
                              v1::WriteStream* reply) override {
    return Serve([&] { *reply = warehouse::GetWriteStream(store_, streams_, *request); });
  }

  grpc::Status FinalizeWriteStream(grpc::ServerContext*,
                                   const v1::FinalizeWriteStreamRequest* request,
                                   v1::FinalizeWriteStreamResponse* reply) override {
    return Serve(
        [&] { reply->set_row_count(streams_.Finalize(ParseWriteStreamName(request->name()))); });
  }

  grpc::Status BatchCommitWriteStreams(grpc::ServerContext*,
                                       const v1::BatchCommitWriteStreamsRequest* request,
                                       v1::BatchCommitWriteStreamsResponse* reply) override {
    return Serve([&] { *reply = warehouse::BatchCommitWriteStreams(streams_, *request); });
  }

  grpc::Status FlushRows(grpc::ServerContext*, const v1::FlushRowsRequest* request,
                         v1::FlushRowsResponse* reply) override {
    return Serve([&] {
      if (!request->has_offset()) throw Invalid("FlushRows needs an offset");
      streams_.Flush(ParseWriteStreamName(request->write_stream()), request->offset().value());
      reply->set_offset(request->offset().value());
    });
  }

 private:
  Store& store_;
  WriteStreams streams_;
};

}  // namespace

struct StorageServer::Parts {
  Parts(Store& store, const std::string& address) : read(store), write(store) {
    server = grpc::ServerBuilder()
                 .AddListeningPort(address, grpc::InsecureServerCredentials(), &port)
                 .AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0)
                 .SetMaxReceiveMessageSize(kMaxMessageBytes)
                 .RegisterService(&read)
                 .RegisterService(&write)
                 .BuildAndStart();
    if (!server) throw Error("cannot serve gRPC on " + address + ": is the address in use?");
  }

  ReadService read;
  WriteService write;
  int port = 0;
  std::unique_ptr<grpc::Server> server;
};

StorageServer::StorageServer(Store& store, const std::filesystem::path& socket)
    : parts_(std::make_unique<Parts>(store, "unix:" + socket.string())) {}

StorageServer::StorageServer(Store& store, int port)
    : parts_(std::make_unique<Parts>(store, "127.0.0.1:" + std::to_string(port))) {}

// A deadline that has passed cancels the calls under way.
StorageServer::~StorageServer() { parts_->server->Shutdown(std::chrono::system_clock::now()); }

int StorageServer::port() const { return parts_->port; }

}  // namespace joist::warehouse
