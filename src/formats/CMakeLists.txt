joist_layer(formats
  PUBLIC joist_values protobuf::libprotobuf
  PRIVATE absl::flat_hash_map absl::hash absl::strings hwy::hwy Parquet::parquet_shared simdjson::simdjson)
