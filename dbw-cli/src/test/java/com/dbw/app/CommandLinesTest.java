package com.dbw.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLinesTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://app@db:5432/shop                       | postgresql://app@db:5432/shop
          postgresql://db:5432/shop?user=app&sslmode=require  | postgresql://db:5432/shop?user=app&sslmode=require
          postgresql://app:hush@db/shop                       | postgresql://app@db/shop
          postgresql://:hush@db/shop                          | postgresql://@db/shop
          jdbc:oracle:thin:app/hush@db:1521/shop              | jdbc:oracle:thin:app@db:1521/shop
          jdbc:oracle:thin:@//db:1521/shop                    | jdbc:oracle:thin:@//db:1521/shop
          jdbc:sqlite:data/shop.db                            | jdbc:sqlite:data/shop.db
          postgresql://app:h@u/s:h@db/shop                    | URL
          postgresql://db:5432/shop?user=app@corp             | URL
          jdbc:postgresql://db/shop?user=app&password=hush    | URL
          postgresql://db/shop?sslpassword=hush               | URL
          postgresql://db/shop?%70%61ssword=hush              | URL
          jdbc:other://db;PWD=hush                            | URL
          """)
  void aUrlIsShownWithoutItsPasswordOrNotAtAll(String url, String shown) {
    assertThat(CommandLines.withoutPassword(url)).isEqualTo(shown);
  }

  @Test
  void aWordStaysOneWordInAShell() {
    assertThat(CommandLines.of(List.of("dbw", "-t", "~log,a*", "--row", "name=it's $HOME", "")))
        .isEqualTo("dbw -t '~log,a*' --row 'name=it'\\''s $HOME' ''");
  }
}
