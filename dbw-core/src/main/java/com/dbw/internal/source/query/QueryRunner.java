package com.dbw.internal.source.query;

import com.dbw.Row;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.mask.QueryMasks;
import com.dbw.internal.mask.StoredLayouts;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.QuerySupport;
import com.dbw.spi.QuerySupport.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a query, in a read-only transaction that is rolled back, and hashes its masked values. */
final class QueryRunner {
  private static final int ROWS_PER_FETCH = 5000;

  /** Some drivers run any statement that they are given as a query, and there DDL commits. */
  private static final Pattern START =
      Pattern.compile(
          "(?is)(?:[\\s(]++|--[^\\n]*+|/\\*.*?\\*/)*+(?:select|with|values|table|from|show|explain)\\b");

  private final Query query;
  private final ManagedLink link;
  private final QuerySupport.Reader reader;
  private final QueryErrors errors;
  private final @Nullable QueryMasks masks;

  /** Null before the first result, and from a change of the definitions until it is made again. */
  private QueryMasks.@Nullable Decision decision;

  private KnownColumns columns = new KnownColumns(Map.of());

  QueryRunner(Query query, ManagedLink link, ColumnList masks) {
    if (!START.matcher(query.sql()).lookingAt()) {
      throw new UsageException(
          query.title() + " does not start with SELECT or WITH. dbw runs only what reads.");
    }
    this.query = query;
    this.link = link;
    this.masks = masks.isEmpty() ? null : new QueryMasks(query, masks);
    this.errors = new QueryErrors(query, link.connector(), !masks.isEmpty());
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
        () -> read[0] = link.call(connection -> run(connection, last)));
    Snapshot result = read[0];
    Layout layout = result.layout();
    if (masks == null) {
      columns = new KnownColumns(Map.of(layout.table().name(), layout.table().columnNames()));
    } else {
      if (decision == null) {
        decision = masks.decide(StoredLayouts.history(link), this::ofDatabase);
        columns = decision.reachable();
      }
      Layout masked = layout.masking(decision.masked());
      result = masked.equals(layout) ? result : result.in(masked);
    }
    Optional<Row> duplicate = result.duplicate().filter(row -> !row.key().isEmpty());
    if (duplicate.isPresent()) {
      throw new DuplicateKeyException(query, duplicate.get());
    }
    return result;
  }

  /** Returns the columns of the last result, under each name by which a mask can reach them. */
  KnownColumns columns() {
    return columns;
  }

  /** Returns a sentence for each column of the last result that only a likely typo masks. */
  List<String> warnings() {
    return decision == null ? List.of() : decision.warnings();
  }

  /** Returns the columns that the database has, and those that its watched tables have had. */
  KnownColumns ofDatabase() {
    return StoredLayouts.history(link)
        .columns()
        .and(
            new KnownColumns(link.call(connection -> ColumnNames.ofAll(connection.getMetaData()))));
  }

  private Snapshot run(Connection connection, @Nullable Snapshot last) throws SQLException {
    try {
      return runInTransaction(connection, last);
    } catch (SQLException e) {
      throw errors.explain(e, connection);
    }
  }

  private Snapshot runInTransaction(Connection connection, @Nullable Snapshot last)
      throws SQLException {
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
        if (masks != null && (decision == null || !result.equals(last))) {
          checkDefinitions(masks, connection, fields);
        }
        return result;
      }
    } finally {
      if (!connection.isClosed() && !connection.getAutoCommit()) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
  }

  /**
   * A view's column {@code note} can be redefined to return {@code password}. That cannot happen
   * while the query's transaction holds the view, so the definitions are read in it.
   */
  private void checkDefinitions(QueryMasks masks, Connection connection, List<Field> fields)
      throws SQLException {
    try {
      if (masks.refresh(fields, words -> reader.definitions(connection, words))) {
        decision = null;
      }
    } catch (SQLException e) {
      // The lookup may need a lock that the query did not. Then both are tried again.
      DatabaseException explained = link.connector().explain(e);
      if (explained.reason() == Reason.BLOCKED) {
        throw explained;
      }
      throw e;
    }
  }

  private Snapshot read(ResultSet result, List<Field> fields, @Nullable Snapshot last)
      throws SQLException {
    Instant at = Instant.now().truncatedTo(ChronoUnit.MICROS);
    Layout layout =
        Layout.of(
            query,
            fields.stream().map(Field::column).toList(),
            last == null ? null : last.layout());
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
}
