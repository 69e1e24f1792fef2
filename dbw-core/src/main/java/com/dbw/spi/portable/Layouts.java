package com.dbw.spi.portable;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** The shapes that tables have had, which give the fields of an {@link Image} their names. */
public final class Layouts {
  private static final int ID_LENGTH = 24;

  private final Sql sql;
  private final Map<String, Table> known = new HashMap<>();

  Layouts(Sql sql) {
    this.sql = sql;
  }

  /**
   * Returns 24 hex digits that change with a table's id, name, columns or key. A trigger stores
   * them in each record, and can have them in its name to show what it was made for.
   */
  public static String id(Table table) {
    return digest(write(table));
  }

  static String digest(String text) {
    String hex = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
    return hex.substring(0, ID_LENGTH);
  }

  /** Call it within {@link PortableLog#locked}. */
  void store(Table table) {
    String id = id(table);
    if (sql.number("select count(*) from dbw_layout where id = ?", id) == 0) {
      insert(id, table);
    }
  }

  void insert(String id, Table table) {
    sql.update("insert into dbw_layout (id, image) values (?, ?)", id, write(table));
  }

  void delete(String id) {
    sql.update("delete from dbw_layout where id = ?", id);
  }

  /** Returns one instance per layout, or throws {@link IllegalArgumentException}. */
  Table get(String id) {
    return known.computeIfAbsent(
        id,
        missing ->
            sql.first("select image from dbw_layout where id = ?", r -> read(r.getString(1)), id)
                .orElseThrow(() -> new IllegalArgumentException("No such layout.")));
  }

  /** Leaves out the rows of {@link StoredSchemaChanges}, whose ids have a space. */
  List<Table> all() {
    return sql.list(
        "select image from dbw_layout where id not like '% %'", row -> read(row.getString(1)));
  }

  private static String write(Table table) {
    List<String> texts = new ArrayList<>();
    texts.add(table.id());
    texts.add(Objects.toString(table.name().schema(), ""));
    texts.add(table.name().name());
    texts.add(String.valueOf(table.key().size()));
    table.key().forEach(position -> texts.add(position.toString()));
    table.columns().forEach(c -> texts.addAll(List.of(c.name(), c.type(), c.kind().name())));
    return Image.of(texts);
  }

  private static Table read(String image) {
    Iterator<String> texts = Image.texts(image).iterator();
    String id = texts.next();
    String schema = texts.next();
    TableName name = new TableName(schema.isEmpty() ? null : schema, texts.next());
    List<Integer> key = new ArrayList<>();
    for (int left = Integer.parseInt(texts.next()); left > 0; left--) {
      key.add(Integer.valueOf(texts.next()));
    }
    List<Column> columns = new ArrayList<>();
    while (texts.hasNext()) {
      columns.add(new Column(texts.next(), texts.next(), Column.Kind.valueOf(texts.next())));
    }
    return new Table(id, name, columns, key);
  }
}
