package com.dbw.postgres.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

class PostgresUrlTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://app@h/shop | app@h:5432/shop |
          POSTGRES://app:a+b%40@h:1/my%20shop?sslmode=require | app@h:1/my shop | a+b@
          postgresql://app:p@s/s#w?rd@h/shop | app@h:5432/shop | p@s/s#w?rd
          postgresql://h/shop?user=a@b&password=c@d | a@b@h:5432/shop | c@d
          postgresql://app@[::1]:7,h2/shop | app@[::1]:7,h2:5432/shop |
          postgresql://app@h:1/shop?port=2 | app@h:2/shop |
          postgresql://app@h:1/shop?host=x&host=y | app@y:1/shop |
          postgresql://app@/shop?host=a,::1&port=1,2 | app@a:1,[::1]:2/shop |
          postgresql://app@:7/shop?hostaddr=127.0.0.2 | app@127.0.0.2:7/shop |
          postgresql://app@h:/my%40shop?%70assword=x | app@h:5432/my@shop | x
          postgresql://:1 | env@localhost:1/env |
          postgresql+psycopg://app@h/shop | app@h:5432/shop |
          postgis://app@h/shop | app@h:5432/shop |
          postgresql://app@%2Frun%2Fpg:7/shop | app@/run/pg:7/shop |
          postgresql://app@/shop?host=/run/pg | app@/run/pg:5432/shop |
          postgresql://app@a,b/shop?hostaddr=127.0.0.2,::1 | app@127.0.0.2:5432,[::1]:5432/shop |
          host=h dbname = 'my shop' user=x user=app password=a\\ b port='' | app@h:5432/my shop | a b
          jdbc:postgresql://h/shop?user=app&password=a+b | app@h:5432/shop | a b
          jdbc:postgresql:shop | env@localhost:5432/shop |
          """)
  void reads(String url, String place, String password) {
    Endpoint endpoint = endpoint(url);

    assertThat(endpoint.place()).isEqualTo(place);
    assertThat(endpoint.properties().get("password")).isEqualTo(password);
    assertThat(endpoint.url()).doesNotContain("?", "@");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://app:hush%@h/db",
        "postgresql://app:hush@h:0/db",
        "postgresql://app:hush/db",
        "postgresql://app:hush@h/my@db",
        "postgresql://app:hush@a,b,c/db?port=1,2",
        "postgresql://app:hush@h/db?sslcrl=revoked.pem",
        "postgresql://app:hush@h/db?sslcertmode=require",
        "postgresql://app:hush@h/db?sslfactory=a.B&ssl_min_protocol_version=TLSv1.3",
        "postgresql://app:hush@/db?host=/tmp,h",
        "postgresql://app:hush@a,b/db?hostaddr=127.0.0.1",
        "host=h password=a hush",
        "host=h password=a hush=b",
        "host=h password='hush"
      })
  void refusesWithoutRepeatingTheUrl(String url) {
    assertThatThrownBy(() -> endpoint(url))
        .isInstanceOf(UsageException.class)
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://h/d?channel_binding=require | channelBinding | require
          postgresql://h/d?require_auth=scram-sha-256 | requireAuth | scram-sha-256
          postgresql://h/d?gssencmode=require | gssEncMode | require
          postgresql://a,b/d?target_session_attrs=read-write | targetServerType | primary
          postgresql://h/d?connect_timeout=9 | connectTimeout | 9
          postgresql://h/d?ssl=true | sslmode | require
          postgresql://h/d?sslmode=require&sslrootcert=ca.pem | sslmode | verify-ca
          postgresql://h/d?sslrootcert=system | sslmode | verify-full
          jdbc:postgresql://h/d?ssl | ssl | true
          jdbc:postgresql://h/d?ssl=true | sslmode | verify-full
          postgresql+asyncpg://h/d?ssl=verify-ca | sslmode | verify-ca
          postgresql://a,b/d?connect_timeout=20 | loginTimeout | 40
          postgresql://h/d?requiressl=1 | sslmode | require
          postgresql://h/d?sslnegotiation=direct | sslmode | require
          """)
  void givesTheDriverWhatLibpqWouldDo(String url, String name, String value) {
    assertThat(PGProperty.forName(name)).isNotNull();
    assertThat(endpoint(url).properties()).containsEntry(name, value);
  }

  @ParameterizedTest
  @CsvSource({
    "postgresql://h/d, PGREQUIRESSL, 1, require",
    "postgresql://h/d?sslmode=disable, PGREQUIRESSL, 1, disable",
    "jdbc:postgresql://h/d?ssl=false, PGSSLMODE, verify-full, verify-full",
    "jdbc:postgresql://h/d?ssl=true, PGSSLMODE, disable, verify-full"
  })
  void aVariableFillsInTheMode(String url, String variable, String value, String mode) {
    Map<String, String> environment = Map.of(variable, value, "HOME", "/absent");

    assertThat(
            PostgresUrl.endpoint(DatabaseConfig.ofUrl(url, null, null), environment).properties())
        .containsEntry("sslmode", mode);
  }

  @Test
  void readsTheServiceFileAndThePasswordOfEachHost(@TempDir Path dir) throws IOException {
    Path services = Files.writeString(dir.resolve("s"), "[prod]\nhost=far\nport=7\ndbname=shop\n");
    Path passwords =
        Files.writeString(dir.resolve("p"), "a:*:*:*:one\n\\:\\:1:*:*:*:one\nb:*:*:*:two\n");
    System.setProperty("org.postgresql.pgservicefile", services.toString());
    System.setProperty("org.postgresql.pgpassfile", passwords.toString());
    try {
      assertThat(endpoint("postgresql://?service=prod").place()).isEqualTo("env@far:7/shop");
      assertThatThrownBy(() -> endpoint("postgresql://?service=test"))
          .hasMessageContaining("'test'");
      assertThat(endpoint("postgresql://a,[::1]/d").properties()).containsEntry("password", "one");
      assertThat(endpoint("postgresql://a,b/d").properties()).doesNotContainKey("password");
    } finally {
      System.clearProperty("org.postgresql.pgservicefile");
      System.clearProperty("org.postgresql.pgpassfile");
    }
  }

  @Test
  void anyQuotedValueOfAConnectionStringComesThrough() {
    Random random = new Random(2);
    for (int round = 0; round < 500; round++) {
      StringBuilder password = new StringBuilder();
      random
          .ints(1 + random.nextInt(8), 0, 8)
          .forEach(i -> password.append("a ='\\\n@é".charAt(i)));
      String quoted = password.toString().replaceAll("['\\\\]", "\\\\$0");

      assertThat(endpoint("password='" + quoted + "' host=h").properties())
          .containsEntry("password", password.toString());
    }
  }

  @Test
  void aBadParameterIsNamed() {
    Endpoint endpoint = endpoint("postgresql://localhost/d?sslmode=bogus");
    Properties properties = new Properties();
    properties.putAll(endpoint.properties());

    SQLException error =
        catchThrowableOfType(
            SQLException.class, () -> new Driver().connect(endpoint.url(), properties));

    assertThat(PostgresErrors.explain(error, "there")).hasMessageContaining("sslmode");
  }

  @Test
  void anyEscapedPasswordComesThroughAndShowsNowhere() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      String password =
          random
              .ints(8, ' ', 300)
              .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
              .toString();

      Endpoint endpoint =
          endpoint(
              "postgresql://app:"
                  + URLEncoder.encode(password, UTF_8).replace("+", "%20")
                  + "@h/db");

      assertThat(endpoint.properties()).containsEntry("password", password);
      assertThat(endpoint + " " + endpoint.url())
          .isEqualTo("app@h:5432/db jdbc:postgresql://h:5432/db");
    }
  }

  private static Endpoint endpoint(String url) {
    return PostgresUrl.endpoint(
        DatabaseConfig.ofUrl(url, null, null), Map.of("PGUSER", "env", "HOME", "/absent"));
  }
}
