joist_tests(testing Joist::testing)
