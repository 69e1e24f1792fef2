package com.dbw.render.snapshot;

import com.dbw.Column;
import com.dbw.DbwException;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.feed.View;
import com.dbw.render.JsonDocument;
import com.dbw.render.snapshot.StableNames.Place;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one database's operations as blocks: a header with the key, and a line for each value. */
final class BlockWriter {
  private static final Pattern UUID_OR_TIME =
      Pattern.compile("(?<uuid>" + StableNames.RANDOM_UUID + ")|" + StableTimes.TIME);
  private static final Pattern WHOLE_TIME =
      Pattern.compile("\"?(" + StableTimes.TIME + "|\\d{10,13})\"?");
  private static final Pattern WHOLE_NOW = Pattern.compile("\"?<now(\\+\\w+)?>\"?");

  private final String prefix;
  private final StableNames names;
  private final StableTimes times;
  private final View secrets;
  private final IdentityHashMap<Table, List<Field>> fields = new IdentityHashMap<>();
  private final Set<Place> schedules = new HashSet<>();

  /** What is the same for a column in all rows. */
  private record Field(
      int position, Place place, String name, Column.Kind kind, boolean isSecret) {}

  /** The old or the new state of a row. */
  private record Side(Operation operation, Row row, boolean isOld) {}

  /** Text with the symbols that it mentions. */
  private static final class Text {
    final StringBuilder chars = new StringBuilder();
    final List<Symbol> symbols = new ArrayList<>();

    Text add(String text) {
      chars.append(text);
      return this;
    }

    Text add(Text other) {
      chars.append(other.chars);
      symbols.addAll(other.symbols);
      return this;
    }

    Text add(Symbol symbol, boolean inBrackets) {
      symbols.add(symbol);
      return add(inBrackets ? "<" + Symbol.PLACE + ">" : String.valueOf(Symbol.PLACE));
    }
  }

  BlockWriter(String prefix, StableNames names, StableTimes times, View secrets) {
    this.prefix = prefix;
    this.names = names;
    this.times = times;
    this.secrets = secrets;
  }

  List<Block> write(List<Operation> operations) {
    operations.forEach(this::findSchedules);
    List<Block> blocks = new ArrayList<>();
    Map<TableName, Integer> truncates = new HashMap<>();
    Map<TableName, String> labels = new HashMap<>();
    for (Operation operation : operations) {
      TableName watched = operation.table().watchedName();
      Text text = new Text();
      text.add(
          labels.computeIfAbsent(operation.table().name(), name -> prefix + Spelling.table(name)));
      text.add(" | ").add(operation.kind().name());
      addRow(operation, text);
      blocks.add(
          new Block(
              labels.computeIfAbsent(watched, name -> prefix + Spelling.table(name)),
              truncates.getOrDefault(watched, 0) * Operation.Kind.values().length
                  + rank(operation.kind()),
              text.chars.toString(),
              List.copyOf(text.symbols),
              names.ofRow(operation)));
      if (operation.kind() == Operation.Kind.TRUNCATE) {
        truncates.merge(watched, 1, Integer::sum);
      }
    }
    return blocks;
  }

  private static int rank(Operation.Kind kind) {
    return switch (kind) {
      case INSERT -> 0;
      case UPDATE -> 1;
      case DELETE -> 2;
      case TRUNCATE -> 3;
    };
  }

  private void findSchedules(Operation operation) {
    Row row = operation.after();
    for (int i = 0; row != null && i < row.values().size(); i++) {
      if (row.get(i) instanceof Value.Text value
          && times.isScheduled(value.text(), operation.at())) {
        schedules.add(StableNames.place(row.table(), i));
      }
    }
  }

  private void addRow(Operation operation, Text out) {
    Side before = operation.before() == null ? null : new Side(operation, operation.before(), true);
    Side after = operation.after() == null ? null : new Side(operation, operation.after(), false);
    Side first = before != null ? before : after;
    if (first == null) {
      out.add("\n");
      return;
    }
    List<Field> all = fields.computeIfAbsent(operation.table(), this::fieldsOf);
    List<Integer> key = operation.table().key();
    for (int i = 0; i < key.size(); i++) {
      Field field = all.get(key.get(i));
      out.add(i == 0 ? " | " : ", ").add(field.name).add("=").add(value(first, field, true));
    }
    out.add("\n");
    for (Field field : all) {
      if (before == null || after == null) {
        if (!key.contains(field.position)) {
          addLines(first.isOld ? "-" : "+", first, field, out);
        }
      } else if (operation.isChanged(field.position)
          || isUnseen(before, field)
          || isUnseen(after, field)) {
        addChange(before, after, field, out);
      } else if (key.isEmpty()) {
        addLines(" ", before, field, out); // nothing else tells which row it is
      }
    }
  }

  private static boolean isUnseen(Side side, Field field) {
    return side.row.get(field.position) == Value.Absent.UNKNOWN;
  }

  private void addLines(String sign, Side side, Field field, Text out) {
    Map<String, String> leaves = leaves(side, field);
    if (leaves == null) {
      addLine(sign, field.name, value(side, field, false), out);
    } else {
      leaves.forEach(
          (path, leaf) -> addLine(sign, field.name + path, text(leaf, side, field, false), out));
    }
  }

  private void addChange(Side before, Side after, Field field, Text out) {
    Map<String, String> oldLeaves = leaves(before, field);
    Map<String, String> newLeaves = leaves(after, field);
    if (oldLeaves == null && newLeaves == null) {
      Text now = value(after, field, false);
      Text old = value(before, field, false);
      addLine("-", field.name, replaced(before.row.get(field.position).toString(), old, now), out);
      addLine("+", field.name, now, out);
    } else if (oldLeaves == null || newLeaves == null) {
      addLines("-", before, field, out);
      addLines("+", after, field, out);
    } else {
      Set<String> paths = new LinkedHashSet<>(oldLeaves.keySet());
      paths.addAll(newLeaves.keySet());
      for (String path : paths) {
        String oldLeaf = oldLeaves.get(path);
        String newLeaf = newLeaves.get(path);
        if (Objects.equals(oldLeaf, newLeaf)) {
          continue;
        }
        Text now = newLeaf == null ? new Text() : text(newLeaf, after, field, false);
        if (oldLeaf != null) {
          addLine(
              "-",
              field.name + path,
              replaced(oldLeaf, text(oldLeaf, before, field, false), now),
              out);
        }
        if (newLeaf != null) {
          addLine("+", field.name + path, now, out);
        }
      }
    }
  }

  /** The time that a time of the run replaces, as in updated_at, is that of some earlier run. */
  private static Text replaced(String oldValue, Text old, Text now) {
    return WHOLE_NOW.matcher(now.chars).matches() && WHOLE_TIME.matcher(oldValue).matches()
        ? new Text().add("<previous>")
        : old;
  }

  private static void addLine(String sign, String name, Text value, Text out) {
    out.add("  ").add(sign).add(" ").add(name).add(" = ").add(value).add("\n");
  }

  private static @Nullable Map<String, String> leaves(Side side, Field field) {
    return field.kind == Column.Kind.JSON
            && !field.isSecret
            && side.row.get(field.position) instanceof Value.Text json
        ? JsonDocument.of(json.text()).map(JsonDocument::leaves).orElse(null)
        : null;
  }

  private Text value(Side side, Field field, boolean inHeader) {
    Value value = side.row.get(field.position);
    if (value == Value.Absent.UNKNOWN) {
      throw new DbwException(
          "There is no snapshot, since dbw could not see a value of %s.%s. Ignore that column."
              .formatted(field.place.table(), field.place.column()));
    } else if (field.isSecret || value.isMasked()) {
      boolean isNew = !side.isOld && side.operation.isChanged(field.position);
      return new Text().add(isNew ? "<masked: new>" : "<masked>");
    } else if (!(value instanceof Value.Text)) {
      return new Text().add(value.isNull() ? "NULL" : "<unknown>");
    }
    Symbol row = names.ofKey(field.place, value, side.isOld ? side.operation.no() : Long.MAX_VALUE);
    if (row != null) {
      return new Text().add(row, false);
    }
    return field.kind == Column.Kind.BOOLEAN
        ? new Text().add(String.valueOf(value.asBoolean()))
        : text(value.asString(), side, field, inHeader);
  }

  /** Spells a text, with names in place of the UUIDs and times in it. */
  private Text text(String text, Side side, Field field, boolean inHeader) {
    Instant written = side.operation.at();
    if (times.isNow(text, written)) {
      return new Text().add(StableTimes.NOW);
    }
    List<String> literals = new ArrayList<>();
    List<Text> markers = new ArrayList<>();
    // The text with a letter for each name, since its own spelling must not decide on the quotes.
    StringBuilder outline = new StringBuilder();
    int from = 0;
    Matcher match = text.indexOf('-') < 0 ? null : UUID_OR_TIME.matcher(text);
    while (match != null && match.find()) {
      Text marker = marker(match, side, field, match.end() - match.start() == text.length());
      if (marker != null) {
        literals.add(text.substring(from, match.start()));
        markers.add(marker);
        outline.append(text, from, match.start()).append('x');
        from = match.end();
      }
    }
    literals.add(text.substring(from));
    boolean quoted =
        Spelling.needsQuotes(outline.append(text, from, text.length()).toString(), inHeader);
    Text out = new Text().add(quoted ? "'" : "");
    for (int i = 0; i < literals.size(); i++) {
      out.add(quoted ? Spelling.quoted(literals.get(i)) : literals.get(i));
      if (i < markers.size()) {
        out.add(markers.get(i));
      }
    }
    return out.add(quoted ? "'" : "");
  }

  private @Nullable Text marker(Matcher match, Side side, Field field, boolean isWhole) {
    if (match.group("uuid") != null) {
      Symbol symbol = names.ofUuid(match.group());
      return symbol == null ? null : new Text().add(symbol, !(isWhole && symbol.isRow));
    }
    boolean relative = !schedules.contains(field.place) && (!side.isOld || names.isNew(side.row));
    String name = times.name(match, side.operation.at(), relative);
    return name == null ? null : new Text().add(name);
  }

  private List<Field> fieldsOf(Table table) {
    List<String> secret = secrets.likelySecrets(table);
    return IntStream.range(0, table.columns().size())
        .mapToObj(
            position -> {
              Place place = StableNames.place(table, position);
              return new Field(
                  position,
                  place,
                  Spelling.nameIn(place.table(), place.column()),
                  table.columns().get(position).kind(),
                  secret.contains(place.column())
                      || names.parentsOf(place).stream().anyMatch(this::isSecret));
            })
        .toList();
  }

  /** A foreign key repeats its parent's value, whatever its own name. */
  private boolean isSecret(Place parent) {
    Column column = new Column(parent.column(), "", Column.Kind.TEXT);
    return !secrets
        .likelySecrets(new Table("", parent.table(), List.of(column), List.of()))
        .isEmpty();
  }
}
