package com.dbw.config;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.internal.text.Glob;
import com.dbw.internal.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * A list of tables as a person writes it: names, schema-qualified names and globs, or regular
 * expressions. A leading {@code ~} excludes. Without an entry that includes, it means all tables.
 *
 * <p>Methods take the schema that unqualified entries refer to; null means any.
 */
public record TableList(List<Entry> entries) {
  public static final TableList ALL = new TableList(List.of());

  public TableList {
    entries = List.copyOf(entries);
  }

  /** Makes a list of names and globs, which all come from one place. */
  public static TableList of(Collection<String> texts, String origin) {
    return new TableList(texts.stream().map(text -> Entry.parse(text, false, origin)).toList());
  }

  /** Returns the test for a name. The existing tables decide whether case counts for an entry. */
  public Predicate<TableName> matcher(Collection<TableName> existing, @Nullable String schema) {
    Predicate<Set<TableName>> test = aliasMatcher(existing, schema);
    return table -> test.test(Set.of(table));
  }

  /** Like {@link #matcher}, for a table with several names. An entry may mean it by any. */
  public Predicate<Set<TableName>> aliasMatcher(
      Collection<TableName> existing, @Nullable String schema) {
    List<Predicate<TableName>> included = new ArrayList<>();
    List<Predicate<TableName>> excluded = new ArrayList<>();
    for (Entry entry : entries) {
      (entry.excludes ? excluded : included).add(entry.matcher(existing, schema));
    }
    if (included.isEmpty()) {
      included.add(table -> isIn(table, schema));
    }
    return names ->
        included.stream().anyMatch(entry -> names.stream().anyMatch(entry))
            && excluded.stream().noneMatch(entry -> names.stream().anyMatch(entry));
  }

  /**
   * Like {@link #aliasMatcher}, given a table's own names and those of the tables that it inherits
   * from. An entry for an ancestor holds for it, unless the list has the table's own plain name: so
   * {@code [payment_2027, ~payment]} means that one table.
   */
  public BiPredicate<Set<TableName>, Set<TableName>> familyMatcher(
      Collection<TableName> existing, @Nullable String schema) {
    Predicate<Set<TableName>> listed = aliasMatcher(existing, schema);
    if (entries.isEmpty()) {
      return (own, ancestors) -> listed.test(own);
    }
    List<Predicate<TableName>> plain =
        named().stream().map(entry -> entry.matcher(existing, schema)).toList();
    return (own, ancestors) -> {
      Set<TableName> names = new HashSet<>(own);
      if (!ancestors.isEmpty() && plain.stream().noneMatch(entry -> own.stream().anyMatch(entry))) {
        names.addAll(ancestors);
      }
      return listed.test(names);
    };
  }

  /** Returns the entries that include a table by its plain name. */
  public List<Entry> named() {
    return entries.stream().filter(entry -> entry.isName() && !entry.excludes).toList();
  }

  /**
   * Checks each plain name.
   *
   * @throws UsageException if one matches no table, or several when case is ignored
   */
  public void check(Collection<TableName> existing, @Nullable String schema) {
    for (Entry entry : entries) {
      if (entry.isName()) {
        entry.check(existing, schema);
      }
    }
  }

  private static boolean isIn(TableName table, @Nullable String schema) {
    return schema == null || table.schema() == null || Objects.equals(schema, table.schema());
  }

  /**
   * One entry.
   *
   * @param origin where it was written, such as {@code shop.yml:12}
   */
  public record Entry(String text, boolean excludes, boolean regex, String origin) {

    /** Reads an entry as it was written. */
    public static Entry parse(String written, boolean regex, String origin) {
      boolean excludes = written.startsWith("~");
      String text = (excludes ? written.substring(1) : written).strip();
      if (text.isEmpty()) {
        throw new UsageException(origin + ": a table's name is empty. Fill it in or remove it.");
      }
      try {
        if (regex) {
          text = Pattern.compile(text).pattern();
        }
      } catch (PatternSyntaxException e) {
        throw new UsageException(
            "%s: '%s' is not a regular expression (%s). Correct it, or set tableNamesRegex: false."
                .formatted(origin, text, e.getDescription()));
      }
      return new Entry(text, excludes, regex, origin);
    }

    /** Returns the test for a name: exact if an existing table passes that, else ignoring case. */
    public Predicate<TableName> matcher(Collection<TableName> existing, @Nullable String schema) {
      Predicate<TableName> literal = on(text::equals, schema);
      if (!regex && existing.stream().anyMatch(literal)) {
        return literal;
      }
      // A name may be written with the quotes that SQL would need.
      String expression = regex ? text : Glob.toRegex(text.replace("\"", ""));
      Predicate<TableName> exact = on(Glob.compile(expression, false).asMatchPredicate(), schema);
      return existing.stream().anyMatch(exact)
          ? exact
          : on(Glob.compile(expression, true).asMatchPredicate(), schema);
    }

    private Predicate<TableName> on(Predicate<String> test, @Nullable String schema) {
      boolean qualified = text.contains(regex ? "\\." : ".");
      return table ->
          (isIn(table, schema) && test.test(table.name()))
              || (qualified && test.test(table.toString()));
    }

    private boolean isName() {
      return !regex && !Glob.isGlob(text);
    }

    private void check(Collection<TableName> existing, @Nullable String schema) {
      List<TableName> found = existing.stream().filter(matcher(existing, schema)).toList();
      if (found.isEmpty()) {
        throw new UsageException(
            "%s: there is no table '%s'.%s".formatted(origin, text, advice(existing, schema)));
      }
      if (found.stream().map(TableName::name).distinct().count() > 1) {
        throw new UsageException(
            "%s: '%s' could be any of %s. Write it in the table's own case."
                .formatted(origin, text, found));
      }
    }

    private String advice(Collection<TableName> existing, @Nullable String schema) {
      if (existing.isEmpty()) {
        return " The database has no tables: check its name, or create them first.";
      }
      List<String> spellings = new ArrayList<>();
      for (TableName table : existing) {
        if (table.name().equalsIgnoreCase(text)) {
          return Names.suggestion(text, List.of(table.toString()));
        }
        spellings.add(isIn(table, schema) && !text.contains(".") ? table.name() : table.toString());
      }
      return Names.suggestion(text, spellings);
    }
  }
}
