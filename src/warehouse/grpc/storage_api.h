#pragma once

#include <google/cloud/bigquery/storage/v1/storage.pb.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "warehouse/store/write_streams.h"

namespace joist::formats {
class ProtoDecoder;
}

// The methods of the Storage APIs, from message to message. They throw what CurrentStatus takes.
namespace joist::warehouse {

namespace v1 = google::cloud::bigquery::storage::v1;

/// A session is a snapshot in the catalog, so any process can serve its streams.
v1::ReadSession CreateReadSession(Store& store, const v1::CreateReadSessionRequest& request);
/// Stops when `send` returns false.
void ReadRows(Store& store, const v1::ReadRowsRequest& request,
              const std::function<bool(const v1::ReadRowsResponse&)>& send);
v1::SplitReadStreamResponse SplitReadStream(Store& store,
                                            const v1::SplitReadStreamRequest& request);

v1::WriteStream CreateWriteStream(Store& store, WriteStreams& streams,
                                  const v1::CreateWriteStreamRequest& request);
v1::WriteStream GetWriteStream(Store& store, WriteStreams& streams,
                               const v1::GetWriteStreamRequest& request);
v1::BatchCommitWriteStreamsResponse BatchCommitWriteStreams(
    WriteStreams& streams, const v1::BatchCommitWriteStreamsRequest& request);

/// One AppendRows call, which remembers the stream and descriptor of its earlier requests.
class AppendConnection {
 public:
  explicit AppendConnection(WriteStreams& streams);
  ~AppendConnection();

  /// A fault of the rows or of their offset is in the response. Any other ends the call.
  v1::AppendRowsResponse Append(const v1::AppendRowsRequest& request);

 private:
  void ChooseStream(const std::string& name);
  void PrepareDecoder(const Table& table, v1::AppendRowsResponse& response);
  RowBatch Decode(const v1::ProtoRows& rows, v1::AppendRowsResponse& response) const;

  WriteStreams& streams_;
  std::optional<StreamName> stream_;
  std::optional<google::protobuf::DescriptorProto> descriptor_;
  SchemaPtr schema_;
  std::unique_ptr<formats::ProtoDecoder> decoder_;  // from descriptor_ to schema_
};

/// The exception being handled, as a client should see it.
google::rpc::Status CurrentStatus();

}  // namespace joist::warehouse
