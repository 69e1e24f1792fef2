package com.dbw.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.internal.mask.Aliases.Naming;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AliasesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # mask         | one naming               | another                           | masked in it
          password       | user id password note    | user id pw note                   | pw
          password       | user id password         | user id pw                        | pw
          password       | user a b password note   | user b pw note added              | pw
          password       | user id password         | user id old password              | old password
          password       | user id password note    | user id note added                |
          password       | user id password         | user id password added            | password
          password       | user id a password       | user id b password                | password
          password       | user id a password       | user id password added            | password
          password       | user id a password z     | user id b c z                     | b c
          password       | user id email password   | user id pw email                  | pw
          user.password  | user id password note    | account id password note          | password
          user.password  | user id password note    | account id pw note                | pw
          pass           | usr usr_id usr_name pass | users id name password            | id name password
          """)
  void aMaskFollowsItsColumn(String mask, String one, String another, String masked) {
    Aliases aliases = new Aliases();
    aliases.note(Naming.of(table("1", one)));
    Table table = table("1", another);

    assertThat(
            new ColumnList(List.of(mask), aliases)
                .positionsIn(table).stream().mapToObj(table.columnNames()::get))
        .containsExactly(masked == null ? new String[0] : masked.split(" ", -1));
  }

  @Test
  void aColumnThatStoodBesideTheMaskedOneIsNotItsNewName() {
    Aliases aliases = new Aliases();
    aliases.note(Naming.of(table("1", "user id phone fax")));
    aliases.note(Naming.of(table("1", "user id phone fax tier")));

    assertThat(
            new ColumnList(List.of("phone"), aliases)
                .positionsIn(table("1", "user id mobile tier")).stream())
        .containsExactly(1);
  }

  @Test
  void anIdThatARestoreGaveToAnotherTableCarriesNoMask() {
    Aliases aliases = new Aliases();
    aliases.note(Naming.of(table("1", "user id password a b")));
    aliases.note(Naming.of(table("2", "orders id total placed customer")));
    aliases.note(Naming.of(table("3", "user id password a b")));

    Table restored = table("1", "orders id total placed customer");

    assertThat(new ColumnList(List.of("password"), aliases).positionsIn(restored).stream())
        .isEmpty();
    assertThat(aliases.namesOf(restored)).containsExactly(restored.name());
  }

  private static Table table(String id, String names) {
    String[] words = names.split(" ", -1);
    return new Table(
        id,
        new TableName("public", words[0]),
        Stream.of(words).skip(1).map(name -> new Column(name, "text", Column.Kind.TEXT)).toList(),
        List.of());
  }
}
