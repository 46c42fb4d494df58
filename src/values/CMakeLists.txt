joist_layer(values
  PUBLIC Arrow::arrow_shared fmt::fmt
  PRIVATE absl::strings absl::time FastFloat::fast_float nlohmann_json::nlohmann_json
          simdjson::simdjson utf8proc::utf8proc)
target_include_directories(joist_values SYSTEM PUBLIC ${JOIST_BOOST_INCLUDE_DIR})
