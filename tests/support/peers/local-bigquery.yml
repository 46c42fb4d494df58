# The interpreter for local-bigquery, an independent BigQuery emulator.
name: local-bigquery
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pip
