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

  <artifactId>remora-tcp</artifactId>
  <description>The TCP device, in pure Java</description>

  <properties>
    <remora.readme-as-javadoc>${remora.javadoc-phase}</remora.readme-as-javadoc>
    <remora.test.jit/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.marianobarrios</groupId>
      <artifactId>tls-channel</artifactId>
      <version>0.9.1</version>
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
