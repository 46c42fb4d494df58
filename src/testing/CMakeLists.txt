joist_layer(testing PUBLIC Joist::joist PRIVATE absl::strings)
target_compile_options(joist_testing PRIVATE -O1)
add_library(Joist::testing ALIAS joist_testing)
