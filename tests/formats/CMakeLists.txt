joist_tests(formats joist_formats hwy::hwy Parquet::parquet_shared)
