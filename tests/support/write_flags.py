"""The methods of a write to BigQuery, and the flags that many tests give one."""

EXACTLY_ONCE = ["FILE_LOADS", "STORAGE_WRITE_API"]
METHODS = [*EXACTLY_ONCE, "STORAGE_API_AT_LEAST_ONCE", "STREAMING_INSERTS"]

TRUNCATE = ("--write_disposition", "WRITE_TRUNCATE")
ADD = ("--schema_update_options", "ALLOW_FIELD_ADDITION")
FAILED = ("--failed_rows", "bad.jsonl")
