<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.dbw</groupId>
    <artifactId>dbw-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>dbw-jdbc</artifactId>
  <description>Captures changes inside the application, through a JDBC proxy.</description>

  <properties>
    <module.name>com.dbw.jdbc</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.jsqlparser</groupId>
      <artifactId>jsqlparser</artifactId>
      <version>5.4</version>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.17</version>
    </dependency>
  </dependencies>
</project>
