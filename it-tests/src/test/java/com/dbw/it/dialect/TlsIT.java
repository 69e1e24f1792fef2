package com.dbw.it.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.it.support.TestServer;
import com.dbw.postgres.internal.connection.PostgresErrors;
import com.dbw.postgres.internal.connection.PostgresUrl;
import com.dbw.spi.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** dbw and psql against one server, which takes only TLS 1.2, with the same URL and environment. */
class TlsIT {
  /** The chain is root, middle, server. Each folder stands for one user's HOME. */
  private static final String SET_UP =
      """
      key='-newkey rsa:2048 -nodes' ca='-addext basicConstraints=critical,CA:true'
      printf '[req]\\ndistinguished_name=n\\n[n]\\n' >req.cnf
      new() { name=$1; shift; openssl req -config req.cnf -x509 $key -keyout $name.key -out $name.crt "$@"; }
      new root -subj /CN=root $ca
      new other -subj /CN=other $ca
      new middle -subj /CN=middle $ca -CA root.crt -CAkey root.key
      new server -subj /CN=localhost -CA middle.crt -CAkey middle.key
      new client -subj /CN=postgres -CA root.crt -CAkey root.key
      openssl rsa -in client.key -traditional -out pkcs1.key
      openssl rsa -in client.key -traditional -aes128 -passout pass:hush -out locked1.key
      openssl pkcs8 -in client.key -topk8 -passout pass:hush -out locked8.key
      openssl pkcs8 -in client.key -topk8 -nocrypt -outform der -out client.der
      openssl ecparam -genkey -name prime256v1 -out ec.key
      openssl req -config req.cnf -x509 -key ec.key -out ec.crt -subj /CN=postgres -CA root.crt -CAkey root.key
      mkdir -p keyed/.postgresql; cp ec.crt keyed/.postgresql/postgresql.crt
      cp ec.key keyed/.postgresql/postgresql.key; chmod 600 *.key client.der keyed/.postgresql/*
      cat server.crt middle.crt >chain.crt
      cat middle.crt root.crt >both.crt
      crl() {
        : >index; printf '[ca]\\ndefault_ca=c\\n[c]\\ndatabase=index\\ndefault_md=sha256\\n' >ca.cnf
        [ -z "$2" ] || openssl ca -config ca.cnf -cert $1.crt -keyfile $1.key -revoke $2.crt
        openssl ca -config ca.cnf -cert $1.crt -keyfile $1.key -gencrl -crldays 1
      }
      crl root >partial.crl
      { crl root; crl middle; } >clean.crl
      { crl root; crl middle server; } >revoked.crl
      { crl root middle; crl middle; } >middle-revoked.crl
      mkdir -p clean revoked empty good/.postgresql wrong/.postgresql listed/.postgresql
      crl root >clean/a.crl; crl middle >clean/b.crl; openssl rehash clean
      crl root >revoked/a.crl; crl middle server >revoked/b.crl; openssl rehash revoked
      cp root.crt good/.postgresql; cp other.crt wrong/.postgresql/root.crt
      cp root.crt listed/.postgresql; cp revoked.crl listed/.postgresql/root.crl
      printf '[full]\\nsslmode=verify-full\\n[crl]\\nconnect_timeout=9\\nsslcrl=%s/revoked.crl\\n' "$PWD" \\
        >good/.pg_service.conf
      """;

  @TempDir static Path dir;
  private static TestServer server;

  @BeforeAll
  static void startServer() throws Exception {
    assumeTrue(
        Files.isExecutable(Path.of("/usr/bin/openssl"))
            && run(Map.of(), "sh", "-c", "openssl version | grep -q '^OpenSSL [3-9]'").isEmpty(),
        "Needs OpenSSL 3");
    assertThat(run(Map.of(), "sh", "-ec", SET_UP)).isEmpty();
    server = TestServer.start(Map.of());
    Path data = server.dataDirectory();
    for (String name : List.of("chain.crt", "server.key", "root.crt")) {
      Path copy = Files.copy(dir.resolve(name), data.resolve(name));
      Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-------"));
      Files.setOwner(copy, Files.getOwner(data));
    }
    server.execute(
        "alter system set unix_socket_directories = '%s'".formatted(data),
        "alter system set ssl = on",
        "alter system set ssl_cert_file = 'chain.crt'",
        "alter system set ssl_ca_file = 'root.crt'",
        "alter system set ssl_max_protocol_version = 'TLSv1.2'");
    Files.writeString(
        data.resolve("pg_hba.conf"),
        """
        local postgres all trust
        hostssl template1 all 127.0.0.1/32 cert
        hostssl postgres all 127.0.0.1/32 trust
        hostnossl postgres all 127.0.0.1/32 reject
        """);
    server.restart();
  }

  @AfterAll
  static void stopServer() {
    if (server != null) {
      server.close();
    }
  }

  /**
   * A ~ stands for the folder of the certificates, SOCKETS for the server's. Without a reason, both
   * must connect.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          empty  | localhost/postgres?sslmode=require | |
          good   | localhost/postgres | |
          good   | 127.0.0.1/postgres?sslmode=require | |
          good   | localhost/postgres?sslmode=verify-full | |
          wrong  | localhost/postgres?sslmode=require | | not trusted
          wrong  | localhost/postgres | | not trusted
          wrong  | localhost/postgres?sslmode=allow | | pg_hba.conf
          wrong  | localhost/postgres?sslrootcert=~/root.crt | |
          empty  | localhost/postgres | PGSSLROOTCERT=~/other.crt | not trusted
          empty  | localhost/postgres?sslmode=verify-ca | PGSSLMINPROTOCOLVERSION=TLSv1.2 | root.crt
          empty  | localhost/postgres?sslmode=verify-ca&sslrootcert=~/middle.crt | | self-signed
          empty  | localhost/postgres?sslrootcert=system&sslmode=verify-full | | not trusted
          good   | localhost/postgres | PGSERVICE=full |
          good   | 127.0.0.1/postgres | PGSERVICE=full | could not be verified
          good   | 127.0.0.1/postgres | PGSERVICE=absent | 'absent'
          good   | localhost/postgres | PGSERVICE=crl | revoked
          good   | 127.0.0.1/postgres?sslMode=verify-full | | 'sslMode'
          good   | 127.0.0.2/postgres?sslmode=verify-full | PGHOSTADDR=127.0.0.1 | could not be verified
          good   | localhost/postgres?sslmode=verify-full | PGHOSTADDR=127.0.0.1 |
          good   | /postgres?sslmode=verify-full&hostaddr=127.0.0.1 | | Give host
          good   | 127.0.0.2/postgres?hostaddr=127.0.0.1 | |
          wrong  | /postgres?host=SOCKETS&sslmode=verify-full | |
          empty  | /postgres?host=SOCKETS&requirepeer=nobody | | requirepeer
          empty  | /postgres?host=~ | | Cannot reach
          good   | localhost/postgres?sslmode=verify-full | PGSSLCRL=~/clean.crl |
          good   | localhost/postgres?sslmode=verify-full | PGSSLCRL=~/revoked.crl | revoked
          good   | localhost/postgres?sslcrl=~/partial.crl | | revocation status
          empty  | localhost/postgres?sslrootcert=~/both.crt&sslcrl=~/middle-revoked.crl | | not trusted
          good   | localhost/postgres?sslcrldir=~/clean | |
          good   | localhost/postgres | PGSSLCRLDIR=~/revoked | revoked
          listed | localhost/postgres?sslmode=require | | revoked
          empty  | localhost/postgres?ssl_min_protocol_version=TLSv1.2 | |
          empty  | localhost/postgres | PGSSLMINPROTOCOLVERSION=TLSv1.3 | protocol_version
          empty  | localhost/postgres | PGSSLMINPROTOCOLVERSION=TLSv2 | TLSv1.3
          empty  | localhost/postgres?requirepeer=nobody | |
          good   | localhost/template1?sslcert=~/client.crt&sslkey=~/client.key | |
          empty  | localhost/template1?sslcert=~/client.crt&sslkey=~/pkcs1.key | |
          empty  | localhost/template1?sslcert=~/client.crt&sslkey=~/client.der | |
          empty  | localhost/template1?sslcert=~/client.crt&sslkey=~/locked1.key&sslpassword=hush | |
          empty  | localhost/template1?sslcert=~/client.crt&sslkey=~/locked8.key&sslpassword=hush | |
          empty  | localhost/template1?sslcert=~/client.crt&sslkey=~/locked8.key&sslpassword=no | | sslpassword
          keyed  | localhost/template1 | |
          good   | localhost/template1 | | certificate
          """)
  void connectsOnlyWherePsqlDoes(String home, String target, String variable, String reason)
      throws Exception {
    String url =
        "postgresql://postgres@"
            + target
                .replace("~", dir.toString())
                .replace("SOCKETS", server.dataDirectory().toString());
    Map<String, String> environment = new HashMap<>();
    environment.put("HOME", dir.resolve(home).toString());
    environment.put("PGPORT", String.valueOf(server.port()));
    if (variable != null) {
      String[] pair = variable.split("=", 2);
      environment.put(pair[0], pair[1].replace("~", dir.toString()));
    }

    String psql = run(environment, server.tool("psql").toString(), "-Xwc", "select", url);
    String dbw = connect(url, environment);

    if (reason == null) {
      assertThat(dbw).isEmpty();
    } else {
      assertThat(dbw).contains(reason);
    }
    // Older versions of psql lack sslcrldir, and may look for the home folder in /etc/passwd.
    if (server.major() >= 15) {
      assertThat(psql.isEmpty()).as(psql).isEqualTo(reason == null);
    }
  }

  /** Returns dbw's error, or the empty string. */
  private static String connect(String url, Map<String, String> environment) {
    try {
      Endpoint endpoint = PostgresUrl.endpoint(DatabaseConfig.ofUrl(url, null, null), environment);
      Properties properties = new Properties();
      properties.putAll(endpoint.properties());
      try (Connection connection = DriverManager.getConnection(endpoint.url(), properties)) {
        return connection.isValid(0) ? "" : "not valid";
      }
    } catch (SQLException e) {
      return PostgresErrors.explain(e, "the server").getMessage();
    } catch (UsageException e) {
      return e.getMessage();
    }
  }

  /** Returns the output of a program that fails, or the empty string. */
  private static String run(Map<String, String> environment, String... command) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(dir.toFile()).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return process.waitFor() == 0 ? "" : "failed: " + output;
  }
}
