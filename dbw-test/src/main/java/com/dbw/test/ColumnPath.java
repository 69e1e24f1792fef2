package com.dbw.test;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.UsageException;
import com.dbw.Value;
import com.dbw.internal.text.JsonPath;
import com.dbw.internal.text.Names;
import com.dbw.render.JsonDocument;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a test names in a row: a column, or a place in a column's JSON. */
record ColumnPath(int position, @Nullable JsonPath path) {

  /** A column that has exactly this name wins over a path. */
  static ColumnPath of(Row row, String name) {
    String column = JsonPath.columnOf(name);
    boolean isPath =
        !column.equals(name) && Names.matching(name, row.table().columnNames()).isEmpty();
    int position;
    try {
      position = row.positionOf(isPath ? column : name);
    } catch (UsageException e) {
      throw new UsageException(e.getMessage() + " Ignored columns do not count.");
    }
    return new ColumnPath(
        position,
        isPath
            ? JsonPath.parse(name.substring(column.length()))
                .orElseThrow(
                    () ->
                        new UsageException(
                            "'%s' is no JSON path. Write one as in doc.items[0][\"unit price\"]."
                                .formatted(name)))
            : null);
  }

  /** Says how the value falls short, as the words after "is"; or nothing if it matches. */
  Optional<String> miss(Row row, ExpectedValue expected) {
    Value value = row.get(position);
    if (path == null || value.isMasked() || value.isUnknown()) {
      return expected.miss(value, row.table().columns().get(position));
    }
    String json = json(row);
    if (json == null) {
      return Optional.of("absent, not " + expected);
    }
    return switch (json.charAt(0)) {
      case '"' -> miss(expected, JsonPath.unquote(json), "string", Column.Kind.TEXT);
      case '{', '[' -> miss(expected, json, "document", Column.Kind.JSON);
      case 'n' -> expected.miss(Value.Absent.NULL, new Column("", "JSON null", Column.Kind.TEXT));
      case 't', 'f' -> miss(expected, json, "boolean", Column.Kind.BOOLEAN);
      default -> miss(expected, json, "number", Column.Kind.NUMBER);
    };
  }

  private static Optional<String> miss(
      ExpectedValue expected, String text, String type, Column.Kind kind) {
    // A column's 1 also equals "1" and true, but JSON tells them apart.
    boolean isOtherType =
        expected.type() == String.class
            ? kind == Column.Kind.NUMBER || kind == Column.Kind.BOOLEAN
            : expected.type() == Boolean.class && kind == Column.Kind.NUMBER;
    return isOtherType
        ? Optional.of("the JSON %s %s, not %s".formatted(type, text, expected))
        : expected.miss(new Value.Text(text), new Column("", "a JSON " + type, kind));
  }

  /** Tells whether an update is known to have changed the value. */
  boolean isChanged(Operation update) {
    if (path == null || !update.isChanged(position)) {
      return update.isChanged(position);
    }
    String before = json(Objects.requireNonNull(update.before()));
    String after = json(Objects.requireNonNull(update.after()));
    return (before == null || after == null)
        ? !Objects.equals(before, after)
        : !ExpectedValue.isSameJson(before, after);
  }

  /**
   * Returns the path of a change in a changed column that none of the named places covers. The
   * empty path is the column as a whole.
   */
  static Optional<String> changeBeside(List<ColumnPath> named, Operation update, int position) {
    List<ColumnPath> inColumn = named.stream().filter(each -> each.position == position).toList();
    if (inColumn.stream().anyMatch(each -> each.path == null)) {
      return Optional.empty();
    } else if (inColumn.isEmpty()) {
      return Optional.of("");
    }
    JsonDocument before = document(Objects.requireNonNull(update.before()).get(position));
    JsonDocument after = document(Objects.requireNonNull(update.after()).get(position));
    return (before == null || after == null)
        ? Optional.of("")
        : before
            .differingPaths(after)
            .filter(leaf -> inColumn.stream().noneMatch(each -> each.overlaps(leaf)))
            .findFirst();
  }

  private static @Nullable JsonDocument document(Value value) {
    return JsonDocument.of(value.isNull() ? "null" : value.toString()).orElse(null);
  }

  /** A leaf above this place counts too, such as the {@code {}} that now has a first key. */
  private boolean overlaps(String leaf) {
    List<Object> own = Objects.requireNonNull(path).steps();
    List<Object> other = JsonPath.parse(leaf).map(JsonPath::steps).orElse(List.of());
    int common = Math.min(own.size(), other.size());
    return own.subList(0, common).equals(other.subList(0, common));
  }

  private @Nullable String json(Row row) {
    if (path == null || !(row.get(position) instanceof Value.Text document)) {
      return null;
    }
    String found = path.find(document.text());
    return found == null || found.isEmpty() ? null : found;
  }
}
