#include <absl/strings/ascii.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "values/random_id.h"
#include "warehouse/api_error.h"
#include "warehouse/grpc/resource_names.h"
#include "warehouse/grpc/row_serializer.h"
#include "warehouse/grpc/storage_api.h"
#include "warehouse/grpc/stream_rows.h"
#include "warehouse/store/scan.h"
#include "warehouse/store/snapshot.h"
#include "warehouse/store/table_traits.h"

namespace joist::warehouse {
namespace {

constexpr int kMaxStreams = 1000;
constexpr std::size_t kMaxRestrictionBytes = 1 << 20;
constexpr std::int64_t kResponseBytes = 2 << 20;  // within the 4 MB that gRPC accepts by default

void CheckRequest(const v1::CreateReadSessionRequest& request) {
  const v1::ReadSession& session = request.read_session();
  const ReadOptions& options = session.read_options();
  const bool is_arrow = session.data_format() == v1::ARROW;
  if (!is_arrow && session.data_format() != v1::AVRO) {
    throw Invalid("data_format must be ARROW or AVRO");
  }
  if (is_arrow ? options.has_avro_serialization_options()
               : options.has_arrow_serialization_options()) {
    throw Invalid("The serialization options are not those of the session's data_format");
  }
  if (session.table_modifiers().has_snapshot_time()) throw Unsupported("snapshot_time");
  if (options.has_sample_percentage()) throw Unsupported("sample_percentage");
  if (options.response_compression_codec() != 0) throw Unsupported("response_compression_codec");
  if (options.row_restriction().size() > kMaxRestrictionBytes) {
    throw Invalid("row_restriction is longer than 1 MB");
  }
  const int most = request.max_stream_count();
  const int least = request.preferred_min_stream_count();
  if (most < 0 || least < 0 || (most > 0 && most < least)) {
    throw Invalid("max_stream_count must be 0, or at least preferred_min_stream_count");
  }
}

int StreamCount(const v1::CreateReadSessionRequest& request) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  const int count = request.max_stream_count() > 0
                        ? request.max_stream_count()
                        : std::max(request.preferred_min_stream_count(), 2 * cores);
  return std::clamp(count, 1, kMaxStreams);
}

}  // namespace

v1::ReadSession CreateReadSession(Store& store, const v1::CreateReadSessionRequest& request) {
  CheckRequest(request);
  const std::string project = ParseResourceName(request.parent(), "projects/*")[0];
  Snapshot snapshot(store);
  const TableName name = ParseTablePath(request.read_session().table());
  const auto [table, files, changes] = snapshot.Add(name);
  RequireColumns(table, name, "read by the Storage API: query it instead");
  Session session{*table.schema, request.read_session().read_options(), files};
  if (name.decorator.empty()) CheckPartitionFilter(table, session.options.row_restriction());
  if (request.read_session().data_format() == v1::AVRO) {
    session.options.mutable_avro_serialization_options();
  }

  v1::ReadSession reply = request.read_session();
  RowSerializer(Selection(session).output(), session.options).SetSchema(reply);
  reply.set_estimated_row_count(TotalRows(files));
  reply.set_estimated_total_bytes_scanned(TotalBytes(files));
  reply.set_estimated_total_physical_file_size(TotalBytes(files));
  const std::vector<RowRange> ranges = SplitEvenly(store, files, StreamCount(request));

  const std::string id = RandomId();
  const std::int64_t expires = Now() + Snapshot::kLifetime;
  Transaction transaction = store.Begin(Access::kBookkeeping);
  const std::optional<Dataset> dataset = transaction.FindDataset(table.name.parent());
  SaveSession(store, transaction, id, session, expires);
  transaction.Commit();

  reply.set_name("projects/" + project + "/locations/" +
                 absl::AsciiStrToLower(dataset.value_or(Dataset()).location) + "/sessions/" + id);
  reply.mutable_expire_time()->set_seconds(expires / 1000);
  reply.clear_streams();
  for (const RowRange& range : ranges) {
    reply.add_streams()->set_name(ReadStream{reply.name(), id, range}.Name());
  }
  return reply;
}

void ReadRows(Store& store, const v1::ReadRowsRequest& request,
              const std::function<bool(const v1::ReadRowsResponse&)>& send) {
  StreamRows stream(store, request.read_stream(), request.offset());
  const RowSerializer serializer(stream.schema(), stream.options());
  v1::ReadRowsResponse response;
  serializer.SetSchema(response);
  auto& progress = *response.mutable_stats()->mutable_progress();
  progress.set_at_response_end(stream.progress());
  for (double before = stream.progress(); const std::optional<RowBatch> rows = stream.Next();
       before = stream.progress()) {
    const std::int64_t pieces = arrow::util::TotalBufferSize(*rows->arrow()) / kResponseBytes + 1;
    const std::int64_t step = rows->size() / pieces + 1;
    for (std::int64_t first = 0; first < rows->size(); first += step) {
      const std::int64_t end = std::min(first + step, rows->size());
      progress.set_at_response_start(progress.at_response_end());
      progress.set_at_response_end(
          std::lerp(before, stream.progress(), static_cast<double>(end) / rows->size()));
      serializer.SetRows(rows->Slice(first, end), response);
      if (!send(response)) return;
      response.clear_schema();
    }
  }
}

v1::SplitReadStreamResponse SplitReadStream(Store& store,
                                            const v1::SplitReadStreamRequest& request) {
  const double fraction = request.fraction() == 0 ? 0.5 : request.fraction();
  if (!(fraction > 0 && fraction < 1)) throw Invalid("fraction must be between 0 and 1");
  ReadStream primary = ParseReadStream(request.name());
  JoinSession(store, primary);
  v1::SplitReadStreamResponse reply;
  if (const std::optional<ReadStream> remainder = primary.Split(fraction)) {
    reply.mutable_primary_stream()->set_name(primary.Name());
    reply.mutable_remainder_stream()->set_name(remainder->Name());
  }
  return reply;
}

}  // namespace joist::warehouse
