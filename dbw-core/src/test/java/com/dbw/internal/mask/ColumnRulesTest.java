package com.dbw.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import com.dbw.spi.LogMining.ColumnNames;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is written as its name and its columns, each with its id after a colon if it has one. */
class ColumnRulesTest {
  private static final Table USERS = table("1", "users id password api_token note");

  private final LayoutHistory history = new LayoutHistory();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # mask         | one layout               | another                           | masked in it
          password       | user id password note    | user id pw note                   | pw
          password       | user id password         | user id pw                        | pw
          password       | user a b password note   | user b pw note added              | pw
          password       | user id password         | user id old password              | old password
          password       | user id password note    | user id note added                | ''
          password       | user id password         | user id password added            | password
          password       | user id a password       | user id b password                | password
          password       | user id a password       | user id password added            | password
          password       | user id a password z     | user id b c z                     | b c
          password       | user id email password   | user id pw email                  | pw
          user.password  | user id password note    | account id password note          | password
          user.password  | user id password note    | account id pw note                | pw
          pass           | usr usr_id usr_name pass | users id name password            | id name password
          password       | user password:1 note:2   | user note:1 password:2            | note password
          password       | user password:1 note:2   | user note:1 text:2                | note
          password       | user id:1 password:2     | user id:1 copy:3                  | copy
          pasword*       | user id password note    | user id pw note                   | pw
          """)
  void aMaskFollowsItsColumn(String mask, String one, String another, String masked) {
    history.add(table("1", one));

    assertThat(masked(table("1", another), mask)).isEqualTo(masked);
  }

  @Test
  void aColumnThatStoodBesideTheMaskedOneIsNotItsNewName() {
    history.add(table("1", "user id phone fax"));
    history.add(table("1", "user id phone fax tier"));

    assertThat(masked(table("1", "user id mobile tier"), "phone")).isEqualTo("mobile");
  }

  @Test
  void anIdThatARestoreGaveToAnotherTableCarriesNoMask() {
    history.add(table("1", "user id password a b"));
    history.add(table("2", "orders id total placed customer"));
    history.add(table("3", "user id password a b"));

    Table restored = table("1", "orders id total placed customer");

    assertThat(masked(restored, "password")).isEmpty();
    assertThat(history.tableNames().namesOf(restored)).containsExactly(restored.name());
  }

  @Test
  void aParentsMaskHoldsForItsChild() {
    Table child = table("2", "admins id password");
    history.addRelated(Map.of(child.name(), List.of(USERS.name())));

    assertThat(masked(child, "users.password")).isEqualTo("password");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # one layout            | another                  | ignored in it
          item id:1 seen:2        | article id:1 viewed:2    | viewed
          item id:1 seen:2        | item id:1 price:3        | ''
          item id seen            | article id viewed        | ''
          item id seen            | article id seen          | seen
          item id:1 seen:2        | item id:1 first:2 seen:3 | seen
          item id:1 seen:2 name:3 | item id:1 name:2         | ''
          """)
  void anIgnoredColumnIsFollowedByItsIdAlone(String one, String another, String ignored) {
    history.add(table("1", one));
    Table table = table("1", another);
    View view = View.ALL.withIgnored("item.seen");

    assertThat(names(table, ColumnRules.of(view, history).ignored(table))).isEqualTo(ignored);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password *_token", "password,*_token", "password; *_token", "password - *_token",
        "password -*_token", "password\n*_token", "[password, \"*_token\"]", "'password' '*_token'",
        "password|%_token", "password\u00a0*_token", "password\u200b*_token", "~password ~*_token",
        "password，＊_token", "(password|.*_token)", "^pass|_token$", "pasword *_tokn",
        "\"users\".\"password\" `users`.`*_token`", "(?i)(pass\\w+|api.+)"
      })
  void aListInOneTextIsRefusedOrElseHidesEachColumn(String mask) {
    history.add(USERS);

    assertThatThrownBy(() -> history.columns().requireMasks(masks(mask)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("names no column");
    assertThat(masked(USERS, mask)).isEqualTo("password api_token");
    assertThat(names(USERS, ColumnRules.ofUnchecked(view(mask)).masked(USERS)))
        .isEqualTo("password api_token");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pasword*",
        "passwrod*",
        "*pasword*",
        "passwd",
        "passwordd*",
        "-pass*",
        "~pass*",
        "pass%",
        "pass.*",
        ".*word",
        "pass\u200b*",
        "\ufeffpass*",
        "pass*\u00a0",
        "'pass*'",
        "usres.pass*",
        "user.pass*",
        "usr.pass*",
        "pubic.users.pass*",
        "users. pass*",
        "usres.password"
      })
  void aMistypedMaskHidesWhatWasMeantAndSaysSo(String mask) {
    ColumnRules rules = ColumnRules.of(view(mask), history);

    assertThat(names(USERS, rules.masked(USERS))).isEqualTo("password");
    assertThat(rules.warnings(USERS)).singleElement().asString().contains("users.password");
  }

  @Test
  void aMisspeltTableOrSchemaBeforeAWildcardHidesTheTable() {
    assertThat(masked(USERS, "usres.*")).isEqualTo("id password api_token note");
    assertThat(masked(USERS, "pubic.*")).isEqualTo("id password api_token note");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ssn*", "card*", "iban*", "account.*", "later.secret*", "last word*"})
  void aWildcardNeedNotMatch(String mask) {
    Table orders = table("2", "orders id cart_id bank_id account_id secret");
    history.add(orders);

    history.columns().requireMasks(masks(mask));
    assertThat(masked(orders, mask)).isEmpty();
  }

  @Test
  void aMaskThatNamesAColumnHidesNoOther() {
    Table people = table("2", "people id first+name email");
    Table other = table("3", "other first name mail");
    history.add(people);
    history.add(other);

    history.columns().requireMasks(masks("first name", "email"));
    assertThat(masked(people, "first name", "email")).isEqualTo("first name email");
    assertThat(masked(other, "first name", "email")).isEmpty();
  }

  @Test
  void anErrorShowsInvisibleCharacters() {
    history.add(USERS);

    assertThatThrownBy(() -> history.columns().requireMasks(masks("password\u200b")))
        .hasMessageContaining("'password<U+200B>'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "${MASKS}"})
  void whatAMissingVariableLeavesIsRefused(String mask) {
    assertThatThrownBy(() -> masks(mask)).hasMessageContaining("variable");
  }

  @Test
  void aMinedLogMasksAndIgnoresUnderEveryName() {
    Set<TableName> users = Set.of(USERS.name());
    List<ColumnNames> logged =
        Stream.of("password pw", "api_token", "seen viewed", "touched at", "at")
            .map(names -> new ColumnNames(users, Set.of(), Set.of(names.split(" ", -1))))
            .toList();
    List<String> warnings = new ArrayList<>();
    View view = view("password", "*_tokn").withIgnored("seen", "touched");
    ColumnRules rules =
        ColumnRules.byName(new LogMasks(logged, history).apply(view, warnings::add));
    Table table = table("1", "users pw api_token viewed at");

    assertThat(names(table, rules.masked(table))).isEqualTo("pw api_token");
    assertThat(names(table, rules.ignored(table))).isEqualTo("viewed");
    assertThat(warnings).singleElement().asString().contains("'*_tokn'");
  }

  private String masked(Table table, String... masks) {
    return names(table, ColumnRules.of(view(masks), history).masked(table));
  }

  private static ColumnList masks(String... masks) {
    return new ColumnList(List.of(masks));
  }

  private static View view(String... masks) {
    return View.ALL.withMasked(masks);
  }

  private static String names(Table table, BitSet positions) {
    return positions.stream().mapToObj(table.columnNames()::get).collect(Collectors.joining(" "));
  }

  private static Table table(String id, String text) {
    String[] words = text.split(" ", -1);
    List<Column> columns =
        Stream.of(words)
            .skip(1)
            .map(word -> (word.replace('+', ' ') + ":0").split(":", -1))
            .map(part -> new Column(part[0], "text", Column.Kind.TEXT, Integer.parseInt(part[1])))
            .toList();
    return new Table(id, new TableName("public", words[0]), columns, List.of());
  }
}
