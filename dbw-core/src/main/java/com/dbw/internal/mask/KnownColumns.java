package com.dbw.internal.mask;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.internal.text.Glob;
import com.dbw.internal.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The columns that tables have, against which the names that a user typed are checked. */
public record KnownColumns(Map<TableName, ? extends Collection<String>> byTable) {

  /** A column that no mask names, but that one was likely meant to. */
  record NearMiss(String mask, TableName table, String column) {
    String name() {
      return table.name().isEmpty() ? column : table.name() + "." + column;
    }

    String warning() {
      return "The mask '%s' nearly names %s, so that is hidden too. Correct the mask."
          .formatted(visible(mask), name());
    }
  }

  /** Returns the columns of both. */
  public KnownColumns and(KnownColumns other) {
    Map<TableName, Collection<String>> both = new HashMap<>(byTable);
    other.byTable.forEach(
        (table, columns) ->
            both.merge(table, columns, (a, b) -> Stream.concat(a.stream(), b.stream()).toList()));
    return new KnownColumns(both);
  }

  /** Tells whether an entry without wildcards names none of them. */
  public boolean lack(String entry) {
    return !Glob.isGlob(entry) && !has(entry);
  }

  boolean has(String entry) {
    BiPredicate<TableName, String> named = ColumnList.of(entry).matcher();
    return byTable.entrySet().stream()
        .anyMatch(table -> table.getValue().stream().anyMatch(c -> named.test(table.getKey(), c)));
  }

  /** Returns a sentence, with a leading space, that offers the nearest column; or nothing. */
  public String suggestion(String typed) {
    return Names.suggestion(
        columnOf(typed), byTable.values().stream().flatMap(Collection::stream).distinct().toList());
  }

  /**
   * For some of a database's columns: throws if a mask matches none, but nearly names one. A
   * well-formed mask with a wildcard passes, since its column need not exist. {@link ColumnRules}
   * hides what that nearly names.
   */
  public void checkMasks(ColumnList masks) {
    for (String mask : masks.entries()) {
      if (has(mask)) {
        continue;
      }
      MaskTypos typos = new MaskTypos(mask);
      if (typos.isMalformed()) {
        for (NearMiss miss : nearMisses(typos, masks.matcher())) {
          throw new UsageException(
              ("The mask '%s' names no column, so it would not hide %s. Give each column as an"
                      + " item of its own, with commas between them, and without quotes, brackets"
                      + " or a leading ~ or -. The only wildcards are * and ?.")
                  .formatted(visible(mask), miss.name()));
        }
      } else if (!Glob.isGlob(mask)) {
        // In any table, since the mask's table may be what is wrong.
        for (NearMiss miss : nearMisses(new MaskTypos(columnOf(mask)), masks.matcher())) {
          String meant = mask.contains(".") ? miss.name() : miss.column;
          throw hidesNothing(mask, Names.didYouMean(meant));
        }
      }
    }
  }

  /**
   * For all of a database's columns: also throws if a mask without a wildcard names none, unless
   * there are none yet. Its column may have been renamed before dbw came, and would then show.
   */
  public void requireMasks(ColumnList masks) {
    checkMasks(masks);
    for (String mask : masks.entries()) {
      if (!byTable.isEmpty() && lack(mask)) {
        throw hidesNothing(mask, suggestion(mask));
      }
    }
  }

  /** Returns what the masks that match none of these columns nearly name. */
  List<NearMiss> nearMisses(ColumnList masks) {
    return masks.entries().stream()
        .filter(mask -> !has(mask))
        .flatMap(mask -> nearMisses(new MaskTypos(mask), masks.matcher()).stream())
        .toList();
  }

  List<NearMiss> nearMisses(MaskTypos mask, BiPredicate<TableName, String> isMasked) {
    List<NearMiss> misses = new ArrayList<>();
    byTable.forEach(
        (table, columns) -> {
          for (String column : columns) {
            if (!isMasked.test(table, column) && mask.mayMean(table, column)) {
              misses.add(new NearMiss(mask.text(), table, column));
            }
          }
        });
    return misses;
  }

  private static String columnOf(String entry) {
    return entry.substring(entry.lastIndexOf('.') + 1);
  }

  private static UsageException hidesNothing(String mask, String suggestion) {
    return new UsageException(
        ("The mask '%1$s' names no column, so it would hide nothing.%2$s If the column was renamed,"
                + " give its new name. For one that may not exist, write '%1$s*'.")
            .formatted(visible(mask), suggestion));
  }

  /** Spells out the characters that look like a space, or like nothing. */
  private static String visible(String mask) {
    return Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]")
        .matcher(mask)
        .replaceAll(found -> "<U+%04X>".formatted(found.group().codePointAt(0)));
  }
}
