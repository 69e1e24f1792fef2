package com.dbw.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableListTest {
  private static final List<TableName> TABLES =
      List.of(
          new TableName("public", "film"),
          new TableName("public", "Order"),
          new TableName("public", "ORDER"),
          new TableName("public", "a.b"),
          new TableName("filmdb", "invoice"),
          new TableName("filmdb", "log"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | FILM | public.film
          false | Order | public.Order
          false | "Order" | public.Order
          false | a.b | public.a.b
          false | film* | public.film
          false | filmdb.* ~filmdb.l?g | filmdb.invoice
          false | ~Or* ~ORDER | public.film public.a.b
          true | .*m filmdb\\.l.* | public.film filmdb.log
          true | .* ~[Oa].* | public.film
          """)
  void matches(boolean regex, String entries, String expected) {
    TableList list =
        new TableList(
            Stream.of(entries.split(" ", -1))
                .map(each -> TableList.Entry.parse(each, regex, "here"))
                .toList());

    list.check(TABLES, "public");

    assertThat(TABLES.stream().filter(list.matcher(TABLES, "public")).map(String::valueOf))
        .containsExactly(expected.split(" ", -1));
  }

  @Test
  void namesWhatIsAmbiguousOrMissing() {
    assertThatThrownBy(() -> check("order"))
        .hasMessageContainingAll("here", "public.Order", "public.ORDER");
    assertThatThrownBy(() -> check("invoice"))
        .hasMessageContaining("Did you mean 'filmdb.invoice'?");
    assertThatThrownBy(() -> check("~flim")).hasMessageContaining("Did you mean 'film'?");
  }

  private static void check(String entry) {
    TableList.of(List.of(entry), "here").check(TABLES, "public");
  }
}
