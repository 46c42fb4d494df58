joist_layer(bigquery
  PUBLIC joist_model
  PRIVATE joist_formats joist_sql absl::strings CURL::libcurl google-cloud-cpp::bigquery_protos
          google-cloud-cpp::oauth2 gRPC::grpc++ nlohmann_json::nlohmann_json)
# Rows pass through here in batches, so the time goes to the formats and the libraries.
target_compile_options(joist_bigquery PRIVATE -O1)
