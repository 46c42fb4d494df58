#include <absl/strings/ascii.h>
#include <google/rpc/code.pb.h>

#include "formats/proto/proto_decoder.h"
#include "warehouse/api_error.h"
#include "warehouse/grpc/resource_names.h"
#include "warehouse/grpc/storage_api.h"

namespace joist::warehouse {
namespace {

namespace rpc = google::rpc;
using Kind = StreamError::Kind;

constexpr std::size_t kMaxAppendBytes = 20 << 20;
constexpr std::size_t kMaxDecodedBytes = 1 << 30;  // empty rows of a wide table take far more
constexpr int kMaxRowErrors = 1000;
constexpr int kMaxStreamsInCommit = 10'000;

std::pair<rpc::Code, v1::StorageError::StorageErrorCode> CodesOf(Kind kind) {
  switch (kind) {
    case Kind::kNotFound:
      return {rpc::NOT_FOUND, v1::StorageError::STREAM_NOT_FOUND};
    case Kind::kWrongType:
      return {rpc::INVALID_ARGUMENT, v1::StorageError::INVALID_STREAM_TYPE};
    case Kind::kWrongState:
      return {rpc::FAILED_PRECONDITION, v1::StorageError::INVALID_STREAM_STATE};
    case Kind::kFinalized:
      return {rpc::INVALID_ARGUMENT, v1::StorageError::STREAM_FINALIZED};
    case Kind::kAlreadyCommitted:
      return {rpc::INVALID_ARGUMENT, v1::StorageError::STREAM_ALREADY_COMMITTED};
    case Kind::kOffsetExists:
      return {rpc::ALREADY_EXISTS, v1::StorageError::OFFSET_ALREADY_EXISTS};
    case Kind::kOffsetOutOfRange:
      break;
  }
  return {rpc::OUT_OF_RANGE, v1::StorageError::OFFSET_OUT_OF_RANGE};
}

v1::StorageError ToProto(const StreamError& error) {
  v1::StorageError proto;
  proto.set_code(CodesOf(error.kind).second);
  proto.set_entity(error.entity);
  proto.set_error_message(error.what());
  return proto;
}

v1::TableFieldSchema::Type ToProto(Type type) {
  v1::TableFieldSchema::Type proto = v1::TableFieldSchema::DOUBLE;  // the one name that differs
  if (type != Type::kFloat64) v1::TableFieldSchema::Type_Parse(TypeName(type), &proto);
  return proto;
}

void ToProto(const Field& field, v1::TableFieldSchema& proto) {
  proto.set_name(field.name);
  proto.set_type(ToProto(field.type));
  proto.set_mode(field.mode == Mode::kRepeated   ? v1::TableFieldSchema::REPEATED
                 : field.mode == Mode::kRequired ? v1::TableFieldSchema::REQUIRED
                                                 : v1::TableFieldSchema::NULLABLE);
  proto.set_description(field.description);
  proto.set_max_length(field.max_length.value_or(0));
  proto.set_precision(field.precision.value_or(0));
  proto.set_scale(field.scale.value_or(0));
  if (field.type == Type::kRange) {
    proto.mutable_range_element_type()->set_type(ToProto(field.fields[0].type));
  } else {
    for (const Field& member : field.fields) ToProto(member, *proto.add_fields());
  }
}

void ToProto(const Schema& schema, v1::TableSchema& proto) {
  for (const Field& field : schema.fields) ToProto(field, *proto.add_fields());
}

void SetTime(std::int64_t millis, google::protobuf::Timestamp& proto) {
  proto.set_seconds(millis / 1000);
  proto.set_nanos(static_cast<int>(millis % 1000) * 1'000'000);
}

v1::WriteStream ToProto(Store& store, const WriteStreams::State& state, bool with_schema) {
  const auto& [table, stream] = state;
  v1::WriteStream proto;
  proto.set_name(StreamName{table.name, stream.id}.ToString());
  proto.set_type(stream.type == StreamType::kPending    ? v1::WriteStream::PENDING
                 : stream.type == StreamType::kBuffered ? v1::WriteStream::BUFFERED
                                                        : v1::WriteStream::COMMITTED);
  SetTime(stream.created, *proto.mutable_create_time());
  if (stream.committed || proto.type() == v1::WriteStream::COMMITTED) {
    SetTime(stream.committed.value_or(stream.created), *proto.mutable_commit_time());
  }
  if (with_schema) ToProto(*table.schema, *proto.mutable_table_schema());
  proto.set_write_mode(v1::WriteStream::INSERT);
  proto.set_location(
      absl::AsciiStrToLower(store.Begin(Access::kRead).GetDataset(table.name.parent()).location));
  return proto;
}

rpc::Status MakeStatus(int code, const Error& error, const v1::StorageError* detail = nullptr) {
  rpc::Status status;
  status.set_code(code);
  status.set_message(error.what());
  if (detail != nullptr) status.add_details()->PackFrom(*detail);
  return status;
}

}  // namespace

rpc::Status CurrentStatus() {
  try {
    throw;
  } catch (const StreamError& error) {
    const v1::StorageError detail = ToProto(error);
    return MakeStatus(CodesOf(error.kind).first, error, &detail);
  } catch (const formats::ExtraProtoField& error) {
    v1::StorageError detail;
    detail.set_code(v1::StorageError::SCHEMA_MISMATCH_EXTRA_FIELDS);
    detail.set_error_message(error.what());
    return MakeStatus(rpc::INVALID_ARGUMENT, error, &detail);
  } catch (const std::exception&) {
    const ApiError error = CurrentError();
    return MakeStatus(CodesOf(error.reason()).grpc_code, error);
  }
}

v1::WriteStream CreateWriteStream(Store& store, WriteStreams& streams,
                                  const v1::CreateWriteStreamRequest& request) {
  const v1::WriteStream::Type asked = request.write_stream().type();
  if (asked < v1::WriteStream::COMMITTED || asked > v1::WriteStream::BUFFERED) {
    throw Invalid("write_stream.type must be COMMITTED, PENDING or BUFFERED");
  }
  const StreamType type = asked == v1::WriteStream::PENDING    ? StreamType::kPending
                          : asked == v1::WriteStream::BUFFERED ? StreamType::kBuffered
                                                               : StreamType::kCommitted;
  return ToProto(store, streams.Create(ParseTablePath(request.parent()), type),
                 /*with_schema=*/true);
}

v1::WriteStream GetWriteStream(Store& store, WriteStreams& streams,
                               const v1::GetWriteStreamRequest& request) {
  return ToProto(store, streams.Get(ParseWriteStreamName(request.name())),
                 request.view() == v1::FULL);
}

v1::BatchCommitWriteStreamsResponse BatchCommitWriteStreams(
    WriteStreams& streams, const v1::BatchCommitWriteStreamsRequest& request) {
  if (request.write_streams().empty() || request.write_streams_size() > kMaxStreamsInCommit) {
    throw Invalid("A commit takes from 1 to 10000 streams");
  }
  std::vector<StreamName> names;
  for (const std::string& name : request.write_streams()) {
    names.push_back(ParseWriteStreamName(name));
  }
  v1::BatchCommitWriteStreamsResponse reply;
  for (const StreamError& error : streams.Commit(ParseTablePath(request.parent()), names)) {
    *reply.add_stream_errors() = ToProto(error);
  }
  if (reply.stream_errors().empty()) SetTime(Now(), *reply.mutable_commit_time());
  return reply;
}

AppendConnection::AppendConnection(WriteStreams& streams) : streams_(streams) {}

AppendConnection::~AppendConnection() {
  if (stream_) streams_.Pause(stream_->id);
}

// No column has a default value, so every missing_value_interpretation comes to NULL.
v1::AppendRowsResponse AppendConnection::Append(const v1::AppendRowsRequest& request) {
  if (const std::size_t bytes = request.ByteSizeLong(); bytes >= kMaxAppendBytes) {
    throw Invalid("The request has " + std::to_string(bytes) + " bytes, and must be under 20 MB");
  }
  if (request.has_arrow_rows()) throw Unsupported("arrow_rows: send proto_rows");
  ChooseStream(request.write_stream());
  if (request.proto_rows().has_writer_schema()) {
    descriptor_ = request.proto_rows().writer_schema().proto_descriptor();
    decoder_.reset();
  }
  if (!descriptor_) throw Invalid("The first request for a stream needs a writer_schema");
  const WriteStreams::State state = streams_.Get(*stream_);

  v1::AppendRowsResponse response;
  response.set_write_stream(stream_->ToString());
  try {
    PrepareDecoder(state.table, response);
    const std::int64_t offset = streams_.Append(
        state, request.has_offset() ? std::optional(request.offset().value()) : std::nullopt,
        Decode(request.proto_rows().rows(), response));
    auto& result = *response.mutable_append_result();
    if (state.stream.type != StreamType::kDefault) result.mutable_offset()->set_value(offset);
  } catch (const Error&) {
    *response.mutable_error() = CurrentStatus();
  }
  return response;
}

void AppendConnection::ChooseStream(const std::string& name) {
  if (name.empty() && stream_) return;
  const StreamName next = ParseWriteStreamName(name);
  if (stream_ && stream_->ToString() == next.ToString()) return;
  if (stream_ && (stream_->id != kDefaultStream || next.id != kDefaultStream)) {
    throw Invalid("Only default streams can share a connection");
  }
  stream_ = next;
  descriptor_.reset();
  schema_.reset();
}

void AppendConnection::PrepareDecoder(const Table& table, v1::AppendRowsResponse& response) {
  if (table.schema->fields.empty())
    throw Invalid("Table " + table.name.ToString() + " has no schema");
  if (!schema_ || *schema_ != *table.schema) {
    if (schema_) ToProto(*table.schema, *response.mutable_updated_schema());
    schema_ = table.schema;
    decoder_.reset();
  }
  if (!decoder_) decoder_ = std::make_unique<formats::ProtoDecoder>(*descriptor_, schema_);
}

RowBatch AppendConnection::Decode(const v1::ProtoRows& rows,
                                  v1::AppendRowsResponse& response) const {
  if (rows.serialized_rows().empty()) throw Invalid("Rows must be specified");
  RowBatchBuilder builder(schema_);
  for (int i = 0; i < rows.serialized_rows_size() && response.row_errors_size() < kMaxRowErrors;
       ++i) {
    if (const auto fault = decoder_->Append(rows.serialized_rows(i), builder)) {
      v1::RowError& error = *response.add_row_errors();
      error.set_index(i);
      error.set_code(v1::RowError::FIELDS_ERROR);
      error.set_message((fault->field.empty() ? "" : "Field " + fault->field + ": ") +
                        fault->message);
    }
    if (i % 256 == 0 && builder.bytes() > kMaxDecodedBytes) {
      throw Invalid("The request's rows take more than 1 GB as columns: send fewer at a time");
    }
  }
  if (!response.row_errors().empty()) {
    throw Invalid("Errors found while processing rows, so none was appended. See row_errors.");
  }
  return builder.Finish();
}

}  // namespace joist::warehouse
