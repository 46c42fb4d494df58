joist_layer(formats
  PUBLIC joist_values protobuf::libprotobuf absl::flat_hash_map absl::hash
  PRIVATE absl::strings hwy::hwy Parquet::parquet_shared simdjson::simdjson)
