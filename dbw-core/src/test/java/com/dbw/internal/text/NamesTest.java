package com.dbw.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamesTest {
  @ParameterizedTest
  @CsvSource({
    "--grep, --keep, false", "purge, query, false", "--to, --op, false", "orders, actor, false",
    "--gerp, --grep, true", "stauts, status, true", "stok, stock, true", "passwd, password, true",
    "mail, email, true"
  })
  void suggestsOnlyWhatIsNear(String typed, String name, boolean isNear) {
    assertThat(Names.suggestion(typed, List.of(name)))
        .isEqualTo(isNear ? " Did you mean '" + name + "'?" : "");
  }
}
