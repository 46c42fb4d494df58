# The interpreter for Apache Beam's Python SDK, which pins other libraries than the tests do.
name: beam
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
