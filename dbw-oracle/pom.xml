<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.dbw</groupId>
    <artifactId>dbw-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>dbw-oracle</artifactId>
  <description>The Oracle dialect.</description>

  <properties>
    <module.name>com.dbw.oracle</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jooq</groupId>
      <artifactId>jooq</artifactId>
    </dependency>
    <dependency>
      <!-- The code knows the driver by name only, so that driverPath can replace it. -->
      <groupId>com.oracle.database.jdbc</groupId>
      <artifactId>ojdbc8</artifactId>
      <version>23.9.0.25.07</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.dbw</groupId>
      <artifactId>dbw-contract</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.3.232</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- An independent parser of Oracle's SQL and PL/SQL. -->
      <groupId>io.debezium</groupId>
      <artifactId>debezium-ddl-parser</artifactId>
      <version>3.2.0.Final</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>hide-jooq</id>
            <phase>package</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Runs OracleServerTest on Oracle Free in Docker. -Ddbw.oracle.image chooses the image. -->
      <id>testcontainers</id>
      <properties>
        <dbw.oracle.image>gvenzl/oracle-free:23-slim-faststart</dbw.oracle.image>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.testcontainers</groupId>
          <artifactId>testcontainers-oracle-free</artifactId>
          <version>2.0.5</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compileSourceRoots>
                    <root>${project.basedir}/src/test/java</root>
                    <root>${project.basedir}/src/testcontainers/java</root>
                  </compileSourceRoots>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <dbw.oracle.image>${dbw.oracle.image}</dbw.oracle.image>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
