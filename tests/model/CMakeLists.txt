joist_tests(model Joist::joist)
