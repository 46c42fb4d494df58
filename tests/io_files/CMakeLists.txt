joist_tests(io_files Joist::testing joist_formats)
