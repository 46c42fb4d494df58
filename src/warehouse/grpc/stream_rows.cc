#include "warehouse/grpc/stream_rows.h"

#include <algorithm>

#include "warehouse/api_error.h"

namespace joist::warehouse {

StreamRows::StreamRows(Store& store, const std::string& name, std::int64_t offset)
    : stream_(ParseReadStream(name)),
      session_(JoinSession(store, stream_)),
      selection_(session_),
      offset_(offset >= 0 ? offset : throw Invalid("offset cannot be negative")),
      // With a restriction, the rows before the offset are selected again to count them.
      scanned_(selection_.restricts() ? 0 : std::min(offset, stream_.length())),
      to_skip_(offset - scanned_),
      scanner_(store, session_.files, selection_.input(),
               {stream_.range.begin + scanned_, stream_.range.end}) {}

double StreamRows::progress() const {
  return static_cast<double>(scanned_) / std::max<std::int64_t>(stream_.length(), 1);
}

std::optional<RowBatch> StreamRows::Next() {
  const std::int64_t left = stream_.length() - scanned_;
  const std::optional<RowBatch> batch = left > 0 ? scanner_.Next() : std::nullopt;
  if (!batch) {
    if (to_skip_ == 0) return std::nullopt;
    throw ApiError(Reason::kConditionNotMet,
                   "offset " + std::to_string(offset_) + " is past the stream's end");
  }
  const std::int64_t count = std::min(batch->size(), left);
  scanned_ += count;
  const RowBatch rows =
      selection_.Select(RowBatch(batch->schema(), batch->arrow()).Slice(0, count));
  const std::int64_t skipped = std::min(to_skip_, rows.size());
  to_skip_ -= skipped;
  return rows.Slice(skipped, rows.size());
}

std::optional<std::string> StreamRows::TrySplit(double fraction) {
  if (to_skip_ > 0) return std::nullopt;
  const std::optional<ReadStream> rest = stream_.Split(fraction, scanned_);
  return rest ? std::optional(rest->Name()) : std::nullopt;
}

}  // namespace joist::warehouse
