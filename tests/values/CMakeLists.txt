joist_tests(values joist_values)
