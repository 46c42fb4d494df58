joist_layer(warehouse
  PUBLIC joist_formats
  PRIVATE joist_sql absl::strings google-cloud-cpp::bigquery_protos
          google-cloud-cpp::rpc_error_details_protos gRPC::grpc++ httplib::httplib
          nlohmann_json::nlohmann_json SQLiteCpp)
# The loops over rows are in the layers below, so this one is tuned for compile time.
target_compile_options(joist_warehouse PRIVATE -Og)
# SQLiteCpp's package links SQLite by a name that CMake warns about.
set_target_properties(SQLiteCpp PROPERTIES INTERFACE_LINK_LIBRARIES SQLite3::SQLite3)
