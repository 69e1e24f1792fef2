package com.dbw.jdbc.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandClassifierTest {
  private static final List<String> GAPS =
      List.of(" ", " ", " ", "  ", "\n", "\r\n\t", "\n\n\n", " /* ; */ ", " -- delete\n");

  private final CommandClassifier commands =
      new CommandClassifier(table -> table.name().equals("item"));

  /** Schema {@code other} has the name of an unwatched table, whose writes start alike. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void spacingCommentsAndCaseChangeNothing(long seed) {
    List<Map.Entry<String, String>> cases =
        List.copyOf(
            new TreeMap<>(
                    Map.of(
                        "update other set a = 1", "UnwatchedWrite",
                        "insert into other ( a ) values ( 1 )", "UnwatchedWrite",
                        "update other . item set a = 1 ;", "UPDATE other.item",
                        "insert into other . item ( a ) values ( 1 )", "INSERT other.item",
                        "delete from only item as i where a = 1", "DELETE item",
                        "update other set a = 1 ; delete from item", "Opaque",
                        "select * from item for no key update of item", "PASS",
                        "select * from old table ( delete from item )", "Opaque",
                        "with x as ( select 1 ) update item set a = 1", "Opaque",
                        "rollback work to savepoint a", "Savepoint"))
                .entrySet());
    Random random = new Random(seed);
    for (int round = 0; round < 300; round++) {
      Map.Entry<String, String> each = cases.get(random.nextInt(cases.size()));
      StringBuilder sql = new StringBuilder();
      for (String word : each.getKey().split(" ", -1)) {
        sql.append(random.nextInt(9) == 0 ? word.toUpperCase(Locale.ROOT) : word);
        sql.append(GAPS.get(random.nextInt(GAPS.size())));
      }

      assertThat(kind(commands.of(sql.toString()))).as(sql.toString()).isEqualTo(each.getValue());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          update item set a = ?, b = '?' where c = ? and d in (?, 2) | FROM item item WHERE c = ? AND d IN (?, 2) [2, 3]
          update item i set raw = ? where file = ? and i.c is null   | FROM item i WHERE file = ? AND i.c IS NULL [2]
          delete from only item where a = lower(?)                   | FROM ONLY item item WHERE a = lower(?) [1]
          delete from item where a = my.lower(?)                     | finding its rows would call a function twice
          delete from item where a = next value for s                | finding its rows would call a function twice
          delete from item where current of c                        | JSqlParser cannot read it
          """)
  void findsTheRowsOfAWrite(String sql, String expected) {
    AffectedRows affectedRows = ((Write) commands.of(sql)).affectedRows();

    assertThat(
            affectedRows instanceof AffectedRows.Matched matched
                ? matched.rows().sql() + " " + matched.rows().parameters()
                : ((AffectedRows.Unknown) affectedRows).reason())
        .isEqualTo(expected);
  }

  @Test
  void givesUpOnWhatIsTooDeepOrTooLong() {
    String deep = "delete from item where " + "(".repeat(20_000) + "a" + ")".repeat(20_000);
    String wide = "delete from item where a in (" + "1234567890,".repeat(100_000) + "0)";

    assertThat(((Write) commands.of(deep)).affectedRows())
        .isEqualTo(new AffectedRows.Unknown("it has more than 50 levels of parentheses"));
    assertThat(((Write) commands.of(wide)).affectedRows())
        .isEqualTo(new AffectedRows.Unknown("it is longer than 1 MiB"));
  }

  private static String kind(Command command) {
    if (command instanceof Write write) {
      return write.verb() + " " + write.target().name();
    }
    return command instanceof Command.Plain
        ? command.toString()
        : command.getClass().getSimpleName();
  }
}
