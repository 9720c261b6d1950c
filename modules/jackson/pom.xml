<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!--
    Of several versions Maven takes the one that is nearest to the application. This pom puts Remora's a
    step further away than that of the application's Pekko, and Gradle, which takes the highest, prefers
    that too. So the version is that of the oldest Pekko that Remora supports.
  -->
  <groupId>dev.remora</groupId>
  <artifactId>remora-jackson</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The Jackson that Remora uses where an application has none</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-cbor</artifactId>
      <version>2.17.3</version>
    </dependency>
  </dependencies>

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
