add_executable(read_flights read_flights.cc)
target_compile_options(read_flights PRIVATE -O0)
target_link_libraries(read_flights PRIVATE Joist::joist Joist::bigquery)
