joist_tests(io_bigquery Joist::testing Joist::bigquery httplib::httplib
  nlohmann_json::nlohmann_json SQLiteCpp)
