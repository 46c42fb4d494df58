joist_tests(formats joist_formats Parquet::parquet_shared)
