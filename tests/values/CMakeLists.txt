joist_tests(values joist_values absl::time)
