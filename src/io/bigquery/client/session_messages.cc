#include "io/bigquery/client/session_messages.h"

namespace joist::bigquery {

api::CreateReadSessionRequest ToMessage(const SessionRequest& request) {
  api::CreateReadSessionRequest message;
  message.set_parent("projects/" + request.billing_project);
  message.set_max_stream_count(request.max_streams);
  api::ReadSession& wanted = *message.mutable_read_session();
  wanted.set_table(request.table.ResourceName());
  wanted.set_data_format(api::ARROW);
  wanted.mutable_read_options()->set_row_restriction(request.row_restriction);
  for (const std::string& field : request.fields) {
    wanted.mutable_read_options()->add_selected_fields(field);
  }
  return message;
}

ReadSession FromMessage(const api::ReadSession& created) {
  ReadSession session{.arrow_schema = created.arrow_schema().serialized_schema()};
  for (const api::ReadStream& stream : created.streams()) session.streams.push_back(stream.name());
  return session;
}

}  // namespace joist::bigquery
