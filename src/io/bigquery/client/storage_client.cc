#include "io/bigquery/client/storage_client.h"

#include <absl/strings/str_cat.h>

#include "io/bigquery/client/session_messages.h"
#include "io/bigquery/client/storage_channel.h"
#include "io/bigquery/client/transport.h"

namespace joist::bigquery {
namespace {

using Kind = ServiceError::Kind;

}  // namespace

void CheckStatus(const grpc::Status& status) {
  if (status.ok()) return;
  throw ServiceError(cloud::KindOf(status),
                     status.error_message().empty()
                         ? absl::StrCat("BigQuery answered gRPC status ", status.error_code())
                         : status.error_message());
}

void StorageChannel::Prepare(grpc::ClientContext& context, std::string_view field,
                             std::string_view resource) const {
  cloud::PrepareCall(context, tokens, field, resource);
}

void StorageChannel::Call(std::string_view field, std::string_view resource,
                          const std::function<grpc::Status(grpc::ClientContext*)>& call) const {
  Retry(retry, [&] {
    grpc::ClientContext context;
    Prepare(context, field, resource);
    context.set_deadline(std::chrono::system_clock::now() + kReplyTimeout);
    CheckStatus(call(&context));
  });
}

StorageClient::StorageClient(const GrpcEndpoint& endpoint, const RetryPolicy& retry) {
  const auto channel = Connect(endpoint);
  channel_ = std::make_shared<const StorageChannel>(api::BigQueryRead::NewStub(channel),
                                                    api::BigQueryWrite::NewStub(channel),
                                                    endpoint.tokens, retry);
}

ReadSession StorageClient::CreateReadSession(const SessionRequest& request) const {
  const api::CreateReadSessionRequest message = ToMessage(request);
  api::ReadSession created;
  channel_->Call("read_session.table", message.read_session().table(),
                 [&](grpc::ClientContext* context) {
                   return channel_->read->CreateReadSession(context, message, &created);
                 });
  return FromMessage(created);
}

}  // namespace joist::bigquery
