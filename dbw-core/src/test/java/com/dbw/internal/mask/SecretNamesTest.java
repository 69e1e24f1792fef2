package com.dbw.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.feed.View;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SecretNamesTest {
  private static final View SHARED = View.ALL.withSecretsMasked();

  @Test
  void findsSecretsInEverySpelling() {
    Table table =
        table(
            "account",
            "password PASSWORD_HASH encryptedPassword userpassword pwd2 api_key APIKey apikey"
                + " client_secret refreshToken accesstoken session_key otp card_number ssn");

    assertThat(SHARED.likelySecrets(table)).isEqualTo(table.columnNames());
    assertThat(View.ALL.likelySecrets(table)).isEmpty();
  }

  @Test
  void leavesOtherNames() {
    String columns =
        "id key value secretary passenger shipping basalt token_type password_changed_at tokenizer";

    assertThat(SHARED.likelySecrets(table("account", columns))).isEmpty();
  }

  @Test
  void aBooleanIsNoSecret() {
    Column flag = new Column("must_change_password", "boolean", Column.Kind.BOOLEAN);
    Table table = new Table("1", new TableName("public", "account"), List.of(flag), List.of());

    assertThat(SHARED.likelySecrets(table)).isEmpty();
  }

  @Test
  void aTableOfSecretsHasThemInPlainlyNamedColumns() {
    assertThat(SHARED.likelySecrets(table("authtoken_token", "key created user_id")))
        .containsExactly("key");
  }

  @Test
  void unmaskingNeverLiftsAConfiguredMask() {
    Table table = table("account", "id password token secret");
    View view = View.ALL.withMasked("password").withSecretsMasked("password", "account.token");

    assertThat(ColumnRules.byName(view).masked(table).stream()).containsExactly(1, 3);
    assertThat(view.likelySecrets(table)).containsExactly("secret");
  }

  @Test
  void statementsShowOnlyIfAllAreUnmasked() {
    assertThat(View.ALL.withQueries().withSecretsMasked("token").showsQuery()).isFalse();
    assertThat(View.ALL.withQueries().withSecretsMasked("*").showsQuery()).isTrue();
  }

  private static Table table(String name, String columns) {
    return new Table(
        "1",
        new TableName("public", name),
        Stream.of(columns.split(" ", -1))
            .map(column -> new Column(column, "text", Column.Kind.TEXT))
            .toList(),
        List.of());
  }
}
