package com.dbw.postgres.internal.sql;

import java.util.List;
import java.util.stream.Collectors;

/** The settings under which a value's text is canonical, and reads back as the same value. */
public final class ExactValues {
  private static final List<String> SETTINGS =
      List.of(
          "search_path = pg_catalog, pg_temp",
          "datestyle = 'ISO, MDY'",
          "intervalstyle = postgres",
          "timezone = 'UTC'",
          "extra_float_digits = 3",
          "bytea_output = hex",
          "lc_monetary = 'C'",
          "quote_all_identifiers = off");

  private ExactValues() {}

  /**
   * Returns each setting, as {@code name = value}, between a prefix and a suffix.
   *
   * @param withPath whether search_path is among them, on which regclass and the like depend
   */
  public static String each(String prefix, String suffix, boolean withPath) {
    return SETTINGS.stream()
        .skip(withPath ? 0 : 1)
        .map(setting -> prefix + setting + suffix)
        .collect(Collectors.joining());
  }
}
