package com.dbw.internal.source.query;

import com.dbw.DbwException;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.mask.Columns;
import com.dbw.internal.mask.FormerNames;
import com.dbw.internal.source.query.Lineage.Origin;
import com.dbw.internal.text.Names;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.QuerySupport;
import com.dbw.spi.QuerySupport.Field;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a query, in a read-only transaction that is rolled back. */
final class Fetching {
  private static final int ROWS_PER_FETCH = 5000;
  private static final int SALT_BYTES = 32;
  private static final String DEFAULT_KEY = "_id";

  /** Some drivers run any statement that they are given as a query, and there DDL commits. */
  private static final Pattern START =
      Pattern.compile(
          "(?is)(?:[\\s(]++|--[^\\n]*+|/\\*.*?\\*/)*+(?:select|with|values|table|from|show|explain)\\b");

  /** A syntax error, an unknown name, or a write. Not a missing right, which others can grant. */
  private static final Pattern MISTAKEN = Pattern.compile("42(?!501).*|3F000|25006|0A000");

  /** About the statement, a lock or a limit. Any other error may quote a value, as RAISE does. */
  private static final Pattern WITHOUT_VALUES =
      Pattern.compile("(42|40|53|55|57)...|3F000|25006|0A000");

  private final Query query;
  private final ManagedLink link;
  private final ColumnList given;
  private final QuerySupport.Reader reader;
  private Map<String, Set<Origin>> origins = Map.of();
  private Map<String, Set<Origin>> judged = Map.of();
  private Set<String> hidden = Set.of();
  private Columns ofHistory = new Columns(Map.of());
  private Columns columns = new Columns(Map.of());

  Fetching(Query query, ManagedLink link, ColumnList mask) {
    if (!START.matcher(query.sql()).lookingAt()) {
      throw new UsageException(
          query.title() + " does not start with SELECT or WITH. dbw runs only what reads.");
    }
    this.query = query;
    this.link = link;
    this.given = mask;
    this.reader =
        link.connector()
            .service(QuerySupport.class, QuerySupport::type)
            .map(support -> support.reader(link))
            .orElseGet(JdbcReader::new);
  }

  /**
   * Returns the result: the last one itself if nothing differs, else in its layout if that fits.
   */
  Snapshot fetch(@Nullable Snapshot last) {
    Snapshot[] read = new Snapshot[1];
    RetryPolicy.retry(
        RetryPolicy.USUAL,
        blocker -> {},
        () -> read[0] = link.call(connection -> transact(connection, last)));
    Snapshot result = read[0];
    if (given.isEmpty()) {
      columns = new Columns(Map.of(name(), result.layout().table().columnNames()));
    } else {
      result = masked(result);
    }
    Optional<Row> duplicate = result.duplicate().filter(row -> !row.key().isEmpty());
    if (duplicate.isPresent()) {
      throw new DuplicateKeyException(query, duplicate.get());
    }
    return result;
  }

  /** What to hide is known only after reading. Asked before, it could be out of date. */
  private Snapshot masked(Snapshot result) {
    if (!origins.equals(judged)) {
      Aliases history = FormerNames.of(given, link);
      Masks masks = new Masks(history.widen(given));
      ofHistory = history.columns(id -> true);
      hidden = masks.hiddenAmong(origins);
      columns = masks.columnsOf(origins);
      judged = origins;
    }
    Layout layout = result.layout();
    Set<String> all = new HashSet<>(layout.masked());
    return all.addAll(hidden) ? result.in(new Layout(layout.table(), all, layout.salt())) : result;
  }

  /** Returns the columns of the result, under each name by which a mask can reach them. */
  Columns columns() {
    return columns;
  }

  /** Returns the columns that the database has, and those that its watched tables have had. */
  Columns ofDatabase() {
    return ofHistory.and(
        new Columns(link.call(connection -> ColumnNames.ofAll(connection.getMetaData()))));
  }

  private Snapshot transact(Connection connection, @Nullable Snapshot last) throws SQLException {
    try {
      reader.begin(connection);
      try (Statement statement = connection.createStatement()) {
        statement.setEscapeProcessing(false);
        statement.setFetchSize(ROWS_PER_FETCH);
        ResultSet rows = statement.executeQuery(query.sql());
        List<Field> fields = new ArrayList<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          fields.add(reader.field(rows, i));
        }
        Snapshot result = read(rows, fields, last);
        // A view can be replaced under the same names, but not while this transaction holds it.
        if (!given.isEmpty() && (origins.isEmpty() || !result.equals(last))) {
          origins = trace(connection, fields);
        }
        return result;
      }
    } catch (SQLException e) {
      throw explain(e);
    } finally {
      if (!connection.isClosed() && !connection.getAutoCommit()) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
  }

  /** The trace may need locks that the query did not, and gives way where one is held. */
  private Map<String, Set<Origin>> trace(Connection connection, List<Field> fields)
      throws SQLException {
    try {
      return new Lineage(reader, connection).of(query, fields);
    } catch (SQLException e) {
      DatabaseException explained = link.connector().explain(e);
      if (explained.reason() == Reason.BLOCKED) {
        throw explained;
      }
      throw e;
    }
  }

  /** A dialect's advice is about dbw's own SQL, so only its word on the connection is kept. */
  private DbwException explain(SQLException error) {
    DatabaseException explained = link.connector().explain(error);
    if (explained.reason() == Reason.UNAVAILABLE) {
      return explained;
    }
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    if (!given.isEmpty() && !WITHOUT_VALUES.matcher(state).matches()) {
      return new DbwException(
          ("%s failed (%s). The database's words could show a masked"
                  + " value: run the query there to read them.")
              .formatted(
                  query.title(),
                  state.isEmpty() ? "error " + error.getErrorCode() : "SQLSTATE " + state));
    }
    String words =
        String.valueOf((explained.getCause() == null ? explained : error).getMessage())
            .replaceFirst("(?s)\\.?(\\R.*)?$", "");
    String message =
        "%s failed: %s. It must be a SELECT that this user may run, and that writes nothing."
            .formatted(query.title(), words);
    return MISTAKEN.matcher(state).matches()
        ? new UsageException(message, explained.getCause())
        : new DbwException(message, explained.getCause());
  }

  private Snapshot read(ResultSet result, List<Field> fields, @Nullable Snapshot last)
      throws SQLException {
    Instant at = Instant.now().truncatedTo(ChronoUnit.MICROS);
    Layout layout = layout(fields, last == null ? null : last.layout());
    boolean fits = last != null && layout.equals(last.layout());
    List<byte[]> known = last != null && fits ? last.rows() : List.of();
    List<QuerySupport.Cell> cells = fields.stream().map(Field::cell).toList();
    Layout.Packer packer = layout.new Packer();
    List<byte[]> rows = new ArrayList<>(known.size());
    boolean same = fits;
    while (result.next()) {
      byte[] likely = rows.size() < known.size() ? known.get(rows.size()) : null;
      byte[] row = packer.pack(cells, likely);
      same = same && Arrays.equals(row, likely);
      rows.add(row);
    }
    return last != null && same && rows.size() == known.size()
        ? last
        : new Snapshot(layout, rows, at);
  }

  private Layout layout(List<Field> fields, @Nullable Layout last) {
    // A hash cannot be compared with a clear value, so a column that was masked stays so.
    Set<String> masked = new HashSet<>(last == null ? Set.of() : last.masked());
    Set<String> names = new LinkedHashSet<>();
    for (Field field : fields) {
      String name = field.column().name();
      if (!names.add(name)) {
        throw new UsageException(
            "%s has two columns called '%s'. Rename one with AS.".formatted(query.title(), name));
      }
    }
    Table table =
        new Table(
            query.name(),
            name(),
            fields.stream().map(Field::column).toList(),
            key(List.copyOf(names)));
    if (last != null && !last.masked().isEmpty() && !last.table().equals(table)) {
      masked.addAll(renamed(last, table));
    }
    if (last == null) {
      byte[] salt = new byte[SALT_BYTES];
      new SecureRandom().nextBytes(salt);
      return new Layout(table, masked, salt);
    }
    boolean fits = table.equals(last.table()) && masked.equals(last.masked());
    return fits ? last : new Layout(table, masked, last.salt());
  }

  /** Returns the columns that may be an earlier layout's masked ones under new names. */
  private static List<String> renamed(Layout last, Table now) {
    Aliases aliases = new Aliases();
    aliases.note(Aliases.Naming.of(last.table()));
    return new ColumnList(List.copyOf(last.masked()), aliases)
        .positionsIn(now).stream().mapToObj(now.columnNames()::get).toList();
  }

  private TableName name() {
    return new TableName(null, query.name());
  }

  private List<Integer> key(List<String> names) {
    if (query.key().isEmpty()) {
      return Names.matching(DEFAULT_KEY, names).stream().limit(1).map(names::indexOf).toList();
    }
    List<Integer> key = new ArrayList<>();
    for (String typed : query.key()) {
      List<String> found = Names.matching(typed, names);
      if (found.size() != 1) {
        throw new UsageException(
            "%s has no column '%s' for its key.%s"
                .formatted(query.title(), typed, Names.suggestion(typed, names)));
      }
      key.add(names.indexOf(found.get(0)));
    }
    return key.stream().distinct().toList();
  }
}
