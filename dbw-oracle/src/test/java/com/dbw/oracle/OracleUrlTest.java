package com.dbw.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OracleUrlTest {
  private static Endpoint of(String url) {
    return OracleUrl.endpoint(DatabaseConfig.ofUrl(url, null, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hr/s3cret@//db:1521/shop|s3cret|//db:1521/shop",
        "hr/\"s3c@r/et\"@db:1521:shop|s3c@r/et|db:1521:shop",
        "hr/s3c@ret?@db/shop|s3c@ret?|db/shop",
        "@db/shop?user=hr&password=s3c@ret&retry_count=2|s3c@ret|db/shop?retry_count=2",
        "hr/s3cret@db/shop?oracle.net.wallet_password=s3cond|s3cret|db/shop",
        "hr/s3cret@(DESCRIPTION=(CONNECT_DATA=(SERVICE_NAME=shop)))|s3cret|"
            + "(DESCRIPTION=(CONNECT_DATA=(SERVICE_NAME=shop)))"
      })
  void takesThePasswordOutOfTheUrl(String given, String password, String address) {
    Endpoint endpoint = of("jdbc:oracle:thin:" + given);

    assertThat(endpoint.url()).isEqualTo("jdbc:oracle:thin:@" + address);
    assertThat(endpoint.properties())
        .containsEntry("user", "hr")
        .containsEntry("password", password);
    assertThat(endpoint.place()).startsWith("hr@").doesNotContain("s3c");
    assertThat(endpoint.name()).isEqualTo("shop");
    assertThat(endpoint.defaultSchema()).isEqualTo("HR");
  }

  @ParameterizedTest
  @CsvSource({"hr,,HR", "app[hr],,HR", "app,sales,SALES", "app,\"Sales\",Sales"})
  void findsTheSchemaAsOracleStoresIt(String user, String schema, String stored) {
    DatabaseConfig config =
        new DatabaseConfig(
            "x", "oracle", null, null, "jdbc:oracle:thin:@db:1521:XE", schema, user, "pw", null);

    assertThat(OracleUrl.endpoint(config).defaultSchema()).isEqualTo(stored);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "db:1521/shop", "jdbc:oracle:thin:hr/s3cret", "jdbc:oracle:thin:@"})
  void showsTheFormButNotTheInput(String url) {
    assertThatThrownBy(() -> of(url))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("such as jdbc:oracle:thin:@")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void asksForAUser() {
    assertThatThrownBy(() -> of("jdbc:oracle:thin:@db/shop")).hasMessageContaining("needs a user");
  }
}
