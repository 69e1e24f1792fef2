package com.dbw.jdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The FROM and WHERE of a query that can run ahead of a write without any effect of its own.
 *
 * @param parameters for each {@code ?}, the number of the write's parameter
 * @param isLocal whether a row matches by its own values alone, without a subquery
 */
public record RowQuery(String sql, List<Integer> parameters, boolean isLocal) {

  /** What may stand before a parenthesis. Any other function might write, or count. */
  private static final Set<String> HARMLESS =
      CommandClassifier.words(
          "select distinct from where and or not in exists any all some values row array between"
              + " like ilike case when then else on using join lateral by having union except"
              + " intersect over filter limit offset as cast coalesce nullif greatest least lower"
              + " upper trim ltrim rtrim btrim length char_length substring substr left right"
              + " position replace concat abs mod round floor ceil ceiling trunc power sign count"
              + " min max sum avg row_number rank now current_timestamp localtimestamp date"
              + " date_trunc date_part dateadd datediff extract age to_char to_date to_timestamp"
              + " make_interval md5 unnest generate_series system_range cardinality array_length"
              + " string_to_array split_part starts_with repeat current_setting jsonb_exists"
              + " jsonb_typeof jsonb_extract_path_text jsonb_build_object");

  /**
   * Reads a text in which parameters have their placeholders.
   *
   * @throws CannotCaptureException if running it might have an effect
   */
  static RowQuery of(String text) {
    SqlTokens tokens = new SqlTokens(text);
    boolean isLocal = true;
    for (int i = 0; tokens.has(i); i++) {
      String word = tokens.word(i);
      isLocal &= !word.equals("select") && !word.equals("rownum");
      CannotCaptureException.unless(
          isHarmless(tokens, i) && !word.equals("nextval") && !word.startsWith("next value"),
          "finding its rows would call a function twice");
    }
    List<Integer> parameters = new ArrayList<>();
    String sql =
        tokens.rewrite(
            i -> {
              if (!tokens.image(i).startsWith(SqlParser.PARAMETER)) {
                return SqlParser.restore(tokens.image(i));
              }
              parameters.add(
                  Integer.valueOf(tokens.image(i).substring(SqlParser.PARAMETER.length())));
              return "?";
            });
    return new RowQuery(sql, List.copyOf(parameters), isLocal);
  }

  private static boolean isHarmless(SqlTokens tokens, int i) {
    String word = tokens.word(i);
    if (!tokens.is(i + 1, "(") || word.chars().noneMatch(c -> Character.isLetter(c) || c == '"')) {
      return !(word.equals("next") && tokens.is(i + 1, "value"));
    }
    boolean isTypeOrAlias = Set.of("::", "as", ")").contains(tokens.word(i - 1));
    return isTypeOrAlias || (HARMLESS.contains(word) && !tokens.is(i - 1, "."));
  }
}
