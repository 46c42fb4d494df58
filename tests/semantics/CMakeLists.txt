# The pipelines are compiled once, for the property tests and for the program that pytest runs.
add_library(semantics_scenario STATIC scenario.cc)
target_compile_options(semantics_scenario PRIVATE -O0)
target_include_directories(semantics_scenario PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(semantics_scenario PUBLIC Joist::testing)

add_executable(scenario_runner runner.cc)
target_compile_options(scenario_runner PRIVATE -O0)
target_link_libraries(scenario_runner PRIVATE semantics_scenario nlohmann_json::nlohmann_json)

add_subdirectory(properties)
