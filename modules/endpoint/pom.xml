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

  <artifactId>remora-endpoint</artifactId>
  <description>The endpoint service: nodes that hold named buffers, and their client</description>

  <properties>
    <!-- The newest version that the build finds pekko-discovery in. -->
    <bootstrap.pekko.version>1.2.1</bootstrap.pekko.version>
    <management.version>1.1.1</management.version>
    <http.version>1.1.0</http.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-actors</artifactId>
    </dependency>
    <!-- A node can be the far end of a benchmark. -->
    <dependency>
      <groupId>dev.remora</groupId>
      <artifactId>remora-benchmarks</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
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

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <remora.node.loopback-key>${project.build.directory}/loopback.key</remora.node.loopback-key>
          </systemPropertyVariables>
          <excludedEnvironmentVariables>REMORA_KEY</excludedEnvironmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- Cluster Bootstrap, with a whole Pekko of one version. Only a node that uses it loads these. -->
          <execution>
            <id>bootstrap</id>
            <phase>process-classes</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/bootstrap</outputDirectory>
              <silent>true</silent>
              <stripVersion>true</stripVersion>
              <overWriteReleases>true</overWriteReleases>
              <artifactItems>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-management-cluster-bootstrap_2.13</artifactId><version>${management.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-management_2.13</artifactId><version>${management.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-discovery_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-actor_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-actor-typed_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-cluster_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-cluster-tools_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-cluster-typed_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-coordination_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-distributed-data_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-pki_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-protobuf-v3_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-remote_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-serialization-jackson_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-slf4j_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-stream_2.13</artifactId><version>${bootstrap.pekko.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-http_2.13</artifactId><version>${http.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-http-core_2.13</artifactId><version>${http.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-http-spray-json_2.13</artifactId><version>${http.version}</version></item>
                <item><groupId>org.apache.pekko</groupId><artifactId>pekko-parsing_2.13</artifactId><version>${http.version}</version></item>
                <item><groupId>org.parboiled</groupId><artifactId>parboiled_2.13</artifactId><version>2.5.1</version></item>
                <item><groupId>io.spray</groupId><artifactId>spray-json_2.13</artifactId><version>1.3.6</version></item>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
