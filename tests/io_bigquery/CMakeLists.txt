joist_tests(io_bigquery Joist::joist Joist::bigquery httplib::httplib nlohmann_json::nlohmann_json)
