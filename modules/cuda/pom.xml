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

  <artifactId>remora-cuda</artifactId>
  <description>GPU memory, through the CUDA driver if there is one</description>

  <properties>
    <remora.readme-as-javadoc>${remora.javadoc-phase}</remora.readme-as-javadoc>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-transport</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The stand-in driver, for the integration tests. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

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
