<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of Pekko and JUnit it would force on those who import it. -->
  <groupId>dev.remora</groupId>
  <artifactId>remora-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Keeps Remora's libraries at one version</description>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-transport</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-verbs</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-shm</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-tcp</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-cuda</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-actors</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-streams</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-remoting</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.remora</groupId><artifactId>remora-testkit</artifactId><version>${project.version}</version></dependency>
    </dependencies>
  </dependencyManagement>

  <!-- The parent's versions, for the goals that are run on every module. -->
  <build>
    <pluginManagement>
      <plugins>
        <plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId><version>3.11.0</version></plugin>
        <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.1.4</version></plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
