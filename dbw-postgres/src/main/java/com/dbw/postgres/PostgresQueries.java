package com.dbw.postgres;

import com.dbw.Column;
import com.dbw.postgres.internal.catalog.TypeNames;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Link;
import com.dbw.spi.QuerySupport;
import com.dbw.spi.Resources;
import com.dbw.spi.RowReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.postgresql.PGResultSetMetaData;
import org.postgresql.jdbc.PgResultSet;

/** Watched queries on PostgreSQL. The server writes the values, as it does for the triggers. */
public final class PostgresQueries implements QuerySupport {
  /** The search path stays, since the query's names depend on it. */
  private static final String BEGIN =
      "set transaction isolation level read committed, read only; "
          + ExactValues.each("set local ", "; ", false);

  @Override
  public String type() {
    return "postgresql";
  }

  @Override
  public Reader reader(Link link) {
    return new TextReader(new Sql(link), new TypeNames());
  }

  private record TextReader(Sql sql, TypeNames types) implements Reader {
    @Override
    public void begin(Connection connection) throws SQLException {
      sql.attempt(""); // steps aside for DROP DATABASE
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement()) {
        statement.execute(BEGIN);
      }
    }

    @Override
    public Field field(ResultSet result, int position) throws SQLException {
      ResultSetMetaData about = result.getMetaData();
      PGResultSetMetaData origin = about.unwrap(PGResultSetMetaData.class);
      Column column =
          types.column(
              result.getStatement().getConnection(),
              about.getColumnLabel(position),
              result.unwrap(PgResultSet.class).getColumnOID(position));
      // For any other type, getBytes hands out the server's text without a copy.
      boolean decodes = column.type().equals("bytea") || origin.getFormat(position) != 0;
      return new Field(
          column,
          origin.getBaseTableName(position),
          origin.getBaseColumnName(position),
          decodes ? () -> Cell.of(result.getString(position)) : () -> result.getBytes(position));
    }

    @Override
    public List<Definition> definitions(Connection connection, Set<String> names)
        throws SQLException {
      try (Statement statement = connection.createStatement()) {
        statement.execute("set local jit = off"); // compiling takes a hundred times the lookup
        // Reading a materialized view's SQL locks its tables. Waiting for a job that fills those
        // and then refreshes the view would be a deadlock, which the job loses.
        statement.execute("set local lock_timeout = 200");
      }
      try (PreparedStatement statement =
          connection.prepareStatement(Resources.text(PostgresQueries.class, "definitions.sql"))) {
        statement.setObject(1, names.toArray(String[]::new));
        return RowReader.each(statement.executeQuery(), TextReader::definition);
      }
    }

    private static Definition definition(ResultSet row) throws SQLException {
      String name = row.getString("name");
      List<String> columns = List.of(Sql.texts(row, 3));
      return switch (row.getString("kind")) {
        case "function" ->
            new Definition.Routine(name, row.getString("source"), row.getBoolean("opaque"));
        case "v", "m" -> new Definition.Derived(name, columns, row.getString("source"));
        default -> new Definition.Stored(name, columns, List.of(Sql.texts(row, 4)));
      };
    }
  }
}
