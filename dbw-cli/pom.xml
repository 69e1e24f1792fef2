<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.dbw</groupId>
    <artifactId>dbw-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>dbw-cli</artifactId>
  <description>The dbw command.</description>

  <dependencies>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-render</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal-jni</artifactId>
      <version>4.6.0</version>
    </dependency>
    <dependency>
      <groupId>commons-cli</groupId>
      <artifactId>commons-cli</artifactId>
      <version>1.11.0</version>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <version>1.6.8</version>
    </dependency>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-postgres</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
