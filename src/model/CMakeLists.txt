joist_layer(model PUBLIC joist_values PRIVATE absl::strings absl::time)
