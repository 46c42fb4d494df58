joist_tests(io_files Joist::joist joist_formats)
