<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>tarball</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <!-- Each set has its modes, so that the builder's umask does not shut other users out. -->
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/../..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>remora</include>
        <include>deploy/find-jdk</include>
      </includes>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>conf/*.conf</include>
        <include>docs/**</include>
        <!-- The docs link to these. -->
        <include>modules/*/src/main/resources/reference.conf</include>
        <include>examples/src/main/**</include>
        <include>deploy/Dockerfile</include>
        <include>deploy/alerts.yaml</include>
        <include>deploy/dashboard.json</include>
        <include>deploy/kubernetes.yaml</include>
        <include>deploy/remora.service</include>
      </includes>
      <fileMode>0644</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}</directory>
      <outputDirectory>jars</outputDirectory>
      <includes>
        <include>remora-cli.jar</include>
        <include>cli.classpath</include>
        <include>library.classpath</include>
        <include>all.classpath</include>
        <include>lib/bootstrap/*.jar</include>
      </includes>
      <fileMode>0644</fileMode>
    </fileSet>
  </fileSets>

  <!-- Not target/lib, which keeps the jars of earlier builds. -->
  <dependencySets>
    <dependencySet>
      <outputDirectory>jars/lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>dev.remora:remora-jackson</exclude>
      </excludes>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
