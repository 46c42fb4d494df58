<?xml version="1.0" encoding="UTF-8"?>
<!-- The class path of the Java peers: Beam's Nexmark, and Flink, which Beam's runner brings. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>joist</groupId>
  <artifactId>bench-peers</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-1.20</artifactId>
      <version>2.77.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.16</version>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-nexmark</artifactId>
      <version>2.76.0</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- Of Nexmark's own dependencies, those that its configuration class refers to. -->
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-io-google-cloud-platform</artifactId>
      <version>2.76.0</version>
      <exclusions>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-harness</artifactId></exclusion>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-expansion-service</artifactId></exclusion>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-io-components</artifactId></exclusion>
        <exclusion><groupId>org.apache.beam</groupId><artifactId>beam-sdks-java-extensions-arrow</artifactId></exclusion>
        <exclusion><groupId>com.google.cloud.datastore</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>*</groupId><artifactId>google-cloud-firestore</artifactId></exclusion>
        <exclusion><groupId>*</groupId><artifactId>proto-google-cloud-firestore-v1</artifactId></exclusion>
        <exclusion><groupId>*</groupId><artifactId>proto-google-cloud-datastore-v1</artifactId></exclusion>
        <exclusion><groupId>*</groupId><artifactId>grpc-google-cloud-pubsub-v1</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-joda</artifactId>
      <version>2.18.8</version>
    </dependency>
  </dependencies>
</project>
