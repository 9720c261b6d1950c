<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.remora</groupId>
    <artifactId>remora-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>remora-benchmarks</artifactId>
  <description>Benchmarks between two JVMs, each beside its baseline</description>

  <dependencies>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-actors</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-streams</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-remoting</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- For Artery's UDP transport, in the version that pekko-remote names. -->
    <dependency>
      <groupId>io.aeron</groupId>
      <artifactId>aeron-driver</artifactId>
      <version>1.45.2</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-cluster-typed_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-serialization-jackson_2.13</artifactId>
    </dependency>
  </dependencies>
</project>
