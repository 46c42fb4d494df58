# Installed by scripts/bench on a machine that has no JDK or no Maven.
name: joist-java
channels:
  - conda-forge
dependencies:
  - openjdk=17
  - maven=3
