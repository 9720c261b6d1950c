<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.remora</groupId>
    <artifactId>remora-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>remora-structure-tests</artifactId>
  <description>Tests of the module boundaries, the public signatures and the docs' snippets</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-streams</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-remoting</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-examples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-serialization-jackson_2.13</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-testkit-typed_2.13</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
