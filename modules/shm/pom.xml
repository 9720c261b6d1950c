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

  <artifactId>remora-shm</artifactId>
  <description>The shared-memory device, for processes on one host</description>

  <properties>
    <remora.readme-as-javadoc>${remora.javadoc-phase}</remora.readme-as-javadoc>
    <!-- So that a test of allocation does not depend on what the compiler happens to inline. -->
    <remora.test.jit>-XX:-DoEscapeAnalysis</remora.test.jit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-transport</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!library</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.remora</groupId>
          <artifactId>remora-transport</artifactId>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
