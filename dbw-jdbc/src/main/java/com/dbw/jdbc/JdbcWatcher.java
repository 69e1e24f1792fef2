package com.dbw.jdbc;

import com.dbw.Output;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.jdbc.internal.capture.CaptureContext;
import com.dbw.jdbc.internal.capture.EventDispatcher;
import com.dbw.jdbc.internal.capture.WatchedTables;
import com.dbw.jdbc.internal.proxy.ProxyFactory;
import com.dbw.jdbc.internal.proxy.StatementBroadcast;
import com.dbw.jdbc.internal.proxy.StatementTimer;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/**
 * Captures the changes that an application makes through JDBC, with nothing installed in the
 * database.
 *
 * <pre>{@code
 * DataSource watched = JdbcWatcher.builder().listener(output).build().wrap(dataSource);
 * }</pre>
 *
 * <p>A watcher is thread-safe, and holds nothing that needs closing. Each of its connections is for
 * one thread at a time, but for {@code Statement.cancel}.
 */
public final class JdbcWatcher {
  private final ProxyFactory factory;

  private JdbcWatcher(ProxyFactory factory) {
    this.factory = factory;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Returns a data source whose connections are watched. */
  public DataSource wrap(DataSource dataSource) {
    return factory.wrap(dataSource);
  }

  /** Returns a connection that is watched. From now on, use only that one. */
  public Connection wrap(Connection connection) {
    return factory.wrap(connection);
  }

  /** The choices for a watcher. Each call adds to those before it. Not thread-safe. */
  public static final class Builder {
    private static final int DEFAULT_ROW_LIMIT = 100_000;

    private final List<String> tables = new ArrayList<>();
    private final List<String> ignored = new ArrayList<>();
    private final List<String> masked = new ArrayList<>();
    private final Map<String, List<String>> keys = new LinkedHashMap<>();
    private final List<Output> listeners = new ArrayList<>();
    private final List<StatementListener> statementListeners = new ArrayList<>();
    private int rowLimit = DEFAULT_ROW_LIMIT;
    private boolean withQueries;

    private Builder() {}

    /** Watches only these tables: names, qualified names or globs. A leading {@code ~} excludes. */
    public Builder tables(String... names) {
      tables.addAll(List.of(names));
      return this;
    }

    /** Leaves out columns, and updates of only these. Key columns always stay. */
    public Builder ignore(String... columns) {
      ignored.addAll(List.of(columns));
      return this;
    }

    /** Hides the values of columns, and with them the text and parameters of all statements. */
    public Builder mask(String... columns) {
      masked.addAll(List.of(columns));
      return this;
    }

    /** Names the columns that tell apart the rows of a table without a primary key. */
    public Builder key(String table, String... columns) {
      keys.put(table, List.of(columns));
      return this;
    }

    /** Sets how many changes a transaction may hold in memory; the rest yields a notice. */
    public Builder rowLimit(int rows) {
      if (rows < 1) {
        throw new UsageException("rowLimit is " + rows + ". Set it to 1 or more.");
      }
      rowLimit = rows;
      return this;
    }

    /** Gives each operation the text of its statement. */
    public Builder withQueries() {
      withQueries = true;
      return this;
    }

    /**
     * Hands each transaction to a listener after its commit. Calls come one at a time, on threads
     * of the application that have just committed. An exception is logged, and does not reach the
     * application. Without any listener of either kind, changes go to the SLF4J log.
     */
    public Builder listener(Output listener) {
      listeners.add(listener);
      return this;
    }

    public Builder statementListener(StatementListener listener) {
      statementListeners.add(listener);
      return this;
    }

    public JdbcWatcher build() {
      View view =
          new View(
              Filter.ALL,
              new ColumnList(ignored),
              new ColumnList(masked),
              false,
              withQueries,
              false);
      boolean onlyStatements = listeners.isEmpty() && !statementListeners.isEmpty();
      // Where nobody takes changes, no table is worth its cost.
      WatchedTables watchedTables =
          new WatchedTables(onlyStatements ? WatchedTables.NOTHING : tables, keys);
      List<Output> outputs =
          listeners.isEmpty() && !onlyStatements ? List.of(new ChangeLog()) : listeners;
      CaptureContext context =
          new CaptureContext(watchedTables, new EventDispatcher(view, outputs), rowLimit);
      return new JdbcWatcher(
          new ProxyFactory(
              context,
              new StatementTimer(List.copyOf(statementListeners), masked.isEmpty()),
              new StatementBroadcast(masked.isEmpty())));
    }
  }
}
