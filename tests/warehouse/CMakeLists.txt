joist_tests(warehouse joist_warehouse nlohmann_json::nlohmann_json SQLiteCpp)
