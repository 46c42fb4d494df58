#include "warehouse/grpc/read_session.h"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "joist/values/conform.h"
#include "warehouse/api_error.h"
#include "warehouse/grpc/resource_names.h"
#include "warehouse/request_fields.h"
#include "warehouse/store/projection.h"

namespace joist::warehouse {

std::string ReadStream::Name() const {
  return session + "/streams/" + std::to_string(range.begin) + "-" + std::to_string(range.end);
}

std::optional<ReadStream> ReadStream::Split(double fraction, std::int64_t least) {
  const auto kept = static_cast<std::int64_t>(fraction * length());
  if (kept < std::max<std::int64_t>(least, 1) || kept >= length()) return std::nullopt;
  ReadStream rest = *this;
  range.end = rest.range.begin = range.begin + kept;
  return rest;
}

ReadStream ParseReadStream(const std::string& name) {
  const auto ids = ParseResourceName(name, "projects/*/locations/*/sessions/*/streams/*");
  const std::size_t dash = ids[3].find('-');
  if (dash == std::string::npos) throw NotFound("Read stream " + name);
  return {name.substr(0, name.rfind("/streams/")),
          ids[2],
          {ParseCount(ids[3].substr(0, dash), "read_stream"),
           ParseCount(ids[3].substr(dash + 1), "read_stream")}};
}

void SaveSession(const Store& store, Transaction& transaction, const std::string& id,
                 const Session& session, std::int64_t expires) {
  const std::string options = absl::Base64Escape(session.options.SerializeAsString());
  transaction.AddSnapshot(id, options + " " + session.table.ToJson(), expires);
  transaction.HoldSnapshot(id, store.process());
  transaction.AddFiles(id, session.files);
}

Session JoinSession(Store& store, const ReadStream& stream) {
  Transaction transaction = store.Begin(Access::kBookkeeping);
  const std::optional<std::string> description = transaction.DescribeSnapshot(stream.session_id);
  const std::size_t space = description ? description->find(' ') : std::string::npos;
  std::string options;
  Session session;
  if (space == std::string::npos ||
      !absl::Base64Unescape(description->substr(0, space), &options) ||
      !session.options.ParseFromString(options)) {
    throw NotFound("Read session " + stream.session + ", which may have expired");
  }
  session.table = Schema::Parse(description->substr(space + 1));
  session.files = transaction.FilesOf(stream.session_id);
  transaction.HoldSnapshot(stream.session_id, store.process());
  transaction.Commit();
  return session;
}

Selection::Selection(const Session& session) {
  const auto& [table, options, files] = session;
  const std::vector<std::string> paths(options.selected_fields().begin(),
                                       options.selected_fields().end());
  input_ = output_ = Share(SelectFields(table, paths));
  if (options.row_restriction().empty()) return;
  std::vector<std::string> names = sql::Identifiers(options.row_restriction());
  std::erase_if(names, [&](const std::string& it) { return !FindField(session.table.fields, it); });
  for (const Field& field : output_->fields) names.push_back(field.name);
  input_ = Share(SelectFields(table, names));
  restriction_.emplace(options.row_restriction(), input_);
}

RowBatch Selection::Select(const RowBatch& batch) {
  if (!restriction_) return batch;
  return Conform(batch, output_, OtherColumns::kIgnore).Take(restriction_->Matches(batch));
}

}  // namespace joist::warehouse
