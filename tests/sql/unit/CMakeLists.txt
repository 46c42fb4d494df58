joist_tests(sql joist_sql joist_formats)
