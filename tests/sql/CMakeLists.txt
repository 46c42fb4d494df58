add_subdirectory(unit)

add_executable(sql_runner runner.cc)
target_compile_options(sql_runner PRIVATE -O0)
target_include_directories(sql_runner PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(sql_runner PRIVATE joist_sql)
