package com.dbw.internal.mask;

import com.dbw.TableName;
import com.dbw.internal.text.Glob;
import com.dbw.internal.text.Names;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * What a mask was likely meant to name, in case it matches nothing as it is written. It may be
 * several masks in one text ({@code password; *_token}), carry quotes or invisible characters, have
 * another language's wildcards ({@code %_token}, {@code ^pass}), or be misspelt ({@code usres.*}).
 */
final class MaskTypos {
  private static final String NAME_CHARACTERS = "\\p{L}\\p{M}\\p{N}_$#.*?-";
  private static final Pattern PLAIN = Pattern.compile("(?![-.])[" + NAME_CHARACTERS + "]+");
  private static final Pattern SEPARATOR = Pattern.compile("[^" + NAME_CHARACTERS + "]+");
  private static final Pattern NOISE =
      Pattern.compile("[\"'`\\[\\]\\\\\\p{Cf}]|(?<=\\.) +| +(?=\\.)");
  private static final Pattern REGEX_SIGN = Pattern.compile("[\\^|(\\[\\\\+]|\\.\\*|\\$$");

  private final String text;
  private final List<BiPredicate<TableName, String>> meanings = new ArrayList<>();

  MaskTypos(String text) {
    this.text = text;
    String normal = Normalizer.normalize(text, Normalizer.Form.NFKC).replace('%', '*');
    Set<String> parts = new LinkedHashSet<>(List.of(normal));
    for (String list : List.of(normal, NOISE.matcher(normal).replaceAll(""))) {
      SEPARATOR
          .splitAsStream(list)
          .map(part -> part.replaceAll("^[-.]+|[-.$]+$", ""))
          .filter(part -> part.codePoints().anyMatch(Character::isLetterOrDigit))
          .forEach(parts::add);
    }
    parts.forEach(part -> meanings.add(misspelt(part)));
    if (REGEX_SIGN.matcher(text).find()) {
      meanings.add(asRegex(text));
    }
  }

  String text() {
    return text;
  }

  /** Tells whether it has a character that is rare in names, such as a space or a quote. */
  boolean isMalformed() {
    return !PLAIN.matcher(text).matches();
  }

  boolean mayMean(TableName table, String column) {
    return meanings.stream().anyMatch(meaning -> meaning.test(table, column));
  }

  private static BiPredicate<TableName, String> misspelt(String mask) {
    String[] parts = mask.split("\\.", -1);
    Predicate<String> isColumn = resembling(parts[parts.length - 1]);
    if (parts.length == 1) {
      return (table, column) -> isColumn.test(column);
    }
    String qualifier = parts[parts.length - 2];
    Predicate<String> isOwner = resembling(qualifier).or(resembling(qualifier + "s"));
    return (table, column) ->
        (isOwner.test(table.name()) || (table.schema() != null && isOwner.test(table.schema())))
            && isColumn.test(column);
  }

  /** Beside a wildcard a typo counts only in a long name, or {@code card*} would mean cart_id. */
  private static Predicate<String> resembling(String typed) {
    String letters = typed.replace("*", "");
    List<String> globs = new ArrayList<>(List.of(typed));
    for (int i = 1; Glob.isGlob(typed) && letters.length() >= 4 && i < typed.length(); i++) {
      String head = typed.substring(0, i - 1);
      String tail = typed.substring(i + 1);
      char previous = typed.charAt(i - 1);
      char next = typed.charAt(i);
      if (previous != '*' && next != '*') {
        globs.add(head + previous + '?' + next + tail); // a letter left out
        globs.add(head + next + previous + tail); // two swapped
        if (letters.length() >= 6) { // one wrong, or one too many
          globs.addAll(List.of(head + '?' + next + tail, head + next + tail));
          globs.addAll(List.of(head + previous + '?' + tail, head + previous + tail));
        }
      }
    }
    Pattern any = Glob.compile(String.join("|", globs.stream().map(Glob::toRegex).toList()), true);
    return name -> any.matcher(name).matches() || Names.isNearMiss(letters, name);
  }

  private static BiPredicate<TableName, String> asRegex(String text) {
    try {
      Pattern regex = Glob.compile(text, true);
      boolean isAnchored = text.startsWith("^") || text.endsWith("$");
      Predicate<String> matches = isAnchored ? regex.asPredicate() : regex.asMatchPredicate();
      // account.* is far more likely a table's mask than a regex for the foreign key account_id.
      String foreignKey = text.replace(".*", "_id");
      return (table, column) ->
          text.contains("\\.")
              ? matches.test(table.name() + "." + column)
              : matches.test(column) && !column.equalsIgnoreCase(foreignKey);
    } catch (PatternSyntaxException e) {
      return (table, column) -> false;
    }
  }
}
