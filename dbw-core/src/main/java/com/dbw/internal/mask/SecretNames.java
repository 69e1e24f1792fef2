package com.dbw.internal.mask;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import java.util.BitSet;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** Decides which columns have a name that suggests a secret. It never looks at a value. */
public final class SecretNames {
  private static final Pattern BETWEEN_WORDS =
      Pattern.compile("(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]|[0-9])|[^A-Za-z0-9]+");

  private static final Pattern SECRET =
      Pattern.compile(
          "password|passwd|pass ?(phrase|code)|credential|(secret|token)s?\\b"
              + "|(api|access|private|secret|session|signing|encryption|license|licence) ?key"
              + "|(recovery|backup|security|verification|reset|auth|authorization) ?code"
              + "|session ?data|(card|cc) ?(number|num|no)\\b|credit ?card"
              + "|\\b(pw|pwd|pass|pin|salt|[th]?otp|jwt|cvv|cvc|ssn)\\b");

  /** As in {@code password_changed_at} and {@code token_type}. */
  private static final Pattern ABOUT_A_SECRET = Pattern.compile(" (at|on|date|count|type)$");

  /** As in {@code authtoken_token.key}, where the table says what the column holds. */
  private static final Pattern CONTENT = Pattern.compile("key|value|code|hash|digest|data");

  private SecretNames() {}

  /** Returns the positions of a table's likely secrets, without those that a list names. */
  public static BitSet in(Table table, ColumnList except) {
    BiPredicate<TableName, String> isExcepted = except.matcher();
    boolean tableOfSecrets = SECRET.matcher(words(table.watchedName().name())).find();
    BitSet positions = new BitSet();
    for (int i = 0; i < table.columns().size(); i++) {
      String column = table.columns().get(i).name();
      String words = words(column);
      boolean secret =
          (SECRET.matcher(words).find() && !ABOUT_A_SECRET.matcher(words).find())
              || (tableOfSecrets && CONTENT.matcher(words).matches());
      // Masked, must_change_password would read the same in a snapshot whether it is true or false.
      boolean isFlag = table.columns().get(i).kind() == Column.Kind.BOOLEAN;
      positions.set(i, secret && !isFlag && !isExcepted.test(table.watchedName(), column));
    }
    return positions;
  }

  private static String words(String name) {
    return BETWEEN_WORDS.matcher(name).replaceAll(" ").toLowerCase(Locale.ROOT).strip();
  }
}
