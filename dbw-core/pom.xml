<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.dbw</groupId>
    <artifactId>dbw-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>dbw-core</artifactId>
  <description>The model, the Java API, the feed and the dialect SPI.</description>

  <properties>
    <module.name>com.dbw</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>3.2</version>
    </dependency>
  </dependencies>
</project>
