package com.dbw.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
          postgresql:// | env@localhost:5432/env |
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
        "postgresql://app:hush@/db?host=/tmp"
      })
  void refusesWithoutRepeatingTheUrl(String url) {
    assertThatThrownBy(() -> endpoint(url))
        .isInstanceOf(UsageException.class)
        .hasMessageNotContaining("hush")
        .hasNoCause();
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
    return PostgresUrl.endpoint(DatabaseConfig.ofUrl(url, null, null), Map.of("PGUSER", "env"));
  }
}
