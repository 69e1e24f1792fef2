<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.dbw</groupId>
    <artifactId>dbw-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>dbw-render</artifactId>
  <description>The text, line and JSON formats.</description>

  <properties>
    <module.name>com.dbw.render</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>2.23.0</version>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal</artifactId>
      <version>4.6.0</version>
    </dependency>
  </dependencies>
</project>
