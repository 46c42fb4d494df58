# Joist::bigquery: the connector, with the warehouse that serves the project `local`.
# The connector calls into these objects, so they are linked as they are, ahead of every library.
add_library(joist_local_warehouse OBJECT embedded_warehouse.cc serve.cc)
target_include_directories(joist_local_warehouse
  PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(joist_local_warehouse
  PRIVATE joist_sanitizers google-cloud-cpp::bigquery_protos)
# It only passes batches on, and Protobuf's headers are slow to optimize.
target_compile_options(joist_local_warehouse PRIVATE -Og)

add_library(joist_bigquery_bundle INTERFACE)
target_link_libraries(joist_bigquery_bundle INTERFACE
  $<TARGET_OBJECTS:$<TARGET_NAME:joist_local_warehouse>> joist_bigquery joist_warehouse)
add_dependencies(joist_bigquery_bundle joist_local_warehouse)
add_library(Joist::bigquery ALIAS joist_bigquery_bundle)

# Joist::joist: the model, its runners, the file transforms and joist::Main.
add_library(joist_entry STATIC interrupt.cc main.cc)
target_include_directories(joist_entry PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(joist_entry PUBLIC joist_runners joist_files)
if(NOT JOIST_SANITIZER) # a sanitizer has its own allocator
  target_sources(joist_entry PRIVATE allocator.cc)
  target_link_libraries(joist_entry PUBLIC mimalloc)
endif()
add_library(Joist::joist ALIAS joist_entry)

# It is copied to every host of a cluster, so it links no layer, each of which would bring Arrow.
add_executable(joist_boot boot.cc ../values/disk.cc ../values/temporary_file.cc
  ../runners/portable/provisioning.cc ../runners/portable/rpc.cc)
target_compile_options(joist_boot PRIVATE -O0)
set_target_properties(joist_boot PROPERTIES OUTPUT_NAME joist-boot)
target_include_directories(joist_boot PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(joist_boot PRIVATE joist_beam_protos joist_sanitizers absl::strings fmt::fmt)
