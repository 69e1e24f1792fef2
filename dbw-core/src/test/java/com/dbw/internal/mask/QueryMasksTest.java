package com.dbw.internal.mask;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.spi.QuerySupport.Definition;
import com.dbw.spi.QuerySupport.Field;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryMasksTest {
  private static final List<Field> A_AND_B =
      Stream.of("a", "b")
          .map(name -> new Field(new Column(name, "text", Column.Kind.TEXT), "", "", () -> null))
          .toList();

  private final List<Definition> catalog =
      new ArrayList<>(
          List.of(
              new Definition.Stored("users", List.of("id", "password"), List.of()),
              new Definition.Stored("orders", List.of("id", "total"), List.of()),
              new Definition.Derived("v", List.of("x", "y"), "select id, password from users"),
              new Definition.Derived("unreadable", List.of("x"), null),
              new Definition.Routine("ping", "select pong()"),
              new Definition.Routine("pong", "select ping() from users"),
              new Definition.Routine("revenue", "select sum(total) from orders"),
              new Definition.Routine("dynamic", "execute $1", true)));
  private int lookups;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          password       | b   | select id a, lower(password) b from users
          password       | ''  | select count(*) a, id b from users where password > '' order by password
          password       | a b | select i a, p b from (select id i, password p from users) s
          users.password | b   | select x a, y b from v
          v.x            | a   | select x a, y b from v
          users.*        | b   | select o.id a, u.id b from orders o, users u
          password       | a   | select ping() a, revenue() b
          password       | b   | select 1 a, dynamic('x') b
          password       | b   | select 1 a, x b from unreadable
          pasword*       | b   | select x a, y b from v
          ordres.*       | a   | select total a, 1 b from orders
          totals*        | ''  | select total a, 1 b from orders
          """)
  void masksWhatMayBeMadeFromAMaskedColumn(String mask, String masked, String sql)
      throws SQLException {
    QueryMasks masks = masks(mask, sql);
    masks.refresh(A_AND_B, this::lookUp);

    assertThat(String.join(" ", decide(masks).stream().sorted().toList())).isEqualTo(masked);
  }

  @Test
  void tracesAgainOnlyWhenADefinitionHasChanged() throws SQLException {
    QueryMasks masks = masks("password", "select x a, y b from v");
    assertThat(masks.refresh(A_AND_B, this::lookUp)).isTrue();

    lookups = 0;
    assertThat(masks.refresh(A_AND_B, this::lookUp)).isFalse();
    assertThat(lookups).isEqualTo(1);

    catalog.set(2, new Definition.Derived("v", List.of("x", "y"), "select ping(), 1"));
    assertThat(masks.refresh(A_AND_B, this::lookUp)).isTrue();
    assertThat(decide(masks)).containsExactly("a");
  }

  private List<Definition> lookUp(Set<String> words) {
    lookups++;
    return catalog.stream().filter(each -> words.contains(each.name())).toList();
  }

  private static QueryMasks masks(String mask, String sql) {
    return new QueryMasks(new Query("q", sql, List.of()), new ColumnList(List.of(mask)));
  }

  private static Set<String> decide(QueryMasks masks) {
    KnownColumns elsewhere =
        new KnownColumns(Map.of(new TableName(null, "report"), List.of("totals")));
    return masks.decide(new LayoutHistory(), () -> elsewhere).masked();
  }
}
