joist_layer(yaml
  PUBLIC joist_model
  PRIVATE joist_bigquery joist_files joist_formats joist_sql absl::strings
          yaml-cpp::yaml-cpp)
# Only the loops over rows are worth the time that -O2 takes to compile.
target_compile_options(joist_yaml PRIVATE -O1)
set_source_files_properties(expressions/generic.cc
  PROPERTIES COMPILE_OPTIONS -O2)
set_target_properties(joist_yaml PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_RELOCATABLE ON UNITY_BUILD_BATCH_SIZE 0)
