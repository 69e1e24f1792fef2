package com.dbw.internal.source.query;

import com.dbw.Column;
import com.dbw.Column.Kind;
import com.dbw.TableName;
import com.dbw.spi.QuerySupport;
import com.dbw.spi.QuerySupport.Cell;
import com.dbw.spi.QuerySupport.Definition;
import com.dbw.spi.QuerySupport.Field;
import com.dbw.spi.RowReader;
import com.dbw.spi.SqlValues;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads a result through plain JDBC. */
final class JdbcReader implements QuerySupport.Reader {
  private static final Pattern DERIVED = Pattern.compile("VIEW|SYNONYM|ALIAS");
  private static final String VIEW =
      "select view_definition from information_schema.views where table_schema = ? and table_name = ?";

  @Override
  public void begin(Connection connection) throws SQLException {
    try {
      connection.setReadOnly(true);
    } catch (SQLException e) {
      LoggerFactory.getLogger(JdbcReader.class).debug("Only the rollback keeps it read-only", e);
    }
    connection.setAutoCommit(false);
  }

  @Override
  public Field field(ResultSet result, int position) throws SQLException {
    ResultSetMetaData about = result.getMetaData();
    String typeName = String.valueOf(about.getColumnTypeName(position)).toLowerCase(Locale.ROOT);
    int type = SqlValues.type(about, position);
    return new Field(
        new Column(about.getColumnLabel(position), typeName, kind(type, typeName)),
        "", // a driver may give an alias, or the first table of a UNION
        Objects.requireNonNullElse(about.getColumnName(position), ""),
        () -> Cell.of(SqlValues.text(result, position, type)));
  }

  @Override
  public List<Definition> definitions(Connection connection, Set<String> names)
      throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    List<Definition> found = new ArrayList<>();
    try (ResultSet tables = about.getTables(null, null, "%", null)) {
      while (tables.next()) {
        String name = tables.getString("TABLE_NAME");
        String type = String.valueOf(tables.getString("TABLE_TYPE"));
        if (names.contains(name.toLowerCase(Locale.ROOT))) {
          String schema = tables.getString("TABLE_SCHEM");
          List<String> columns =
              ColumnNames.of(about, tables.getString("TABLE_CAT"), new TableName(schema, name));
          found.add(
              DERIVED.matcher(type).find()
                  ? new Definition.Derived(name, columns, sqlOf(connection, schema, name))
                  : new Definition.Stored(name, columns, List.of()));
        }
      }
    }
    for (String function : functions(connection)) {
      if (names.contains(function.toLowerCase(Locale.ROOT))) {
        found.add(new Definition.Routine(function, "", true)); // JDBC has no call for the source
      }
    }
    return found;
  }

  /** Lists those of the current schema. In others, some drivers list the built-in ones too. */
  private static Set<String> functions(Connection connection) {
    Set<String> names = new TreeSet<>();
    try {
      DatabaseMetaData about = connection.getMetaData();
      String catalog = connection.getCatalog();
      String schema = connection.getSchema();
      names.addAll(
          RowReader.each(about.getProcedures(catalog, schema, "%"), row -> row.getString(3)));
      names.addAll(
          RowReader.each(about.getFunctions(catalog, schema, "%"), row -> row.getString(3)));
    } catch (SQLException e) {
      LoggerFactory.getLogger(JdbcReader.class).debug("The driver lists no functions", e);
    }
    return names;
  }

  private static @Nullable String sqlOf(
      Connection connection, @Nullable String schema, String view) {
    try (PreparedStatement statement = connection.prepareStatement(VIEW)) {
      statement.setString(1, schema == null ? connection.getCatalog() : schema);
      statement.setString(2, view);
      ResultSet row = statement.executeQuery();
      String sql = row.next() ? row.getString(1) : null;
      return sql == null || sql.isBlank() ? null : sql;
    } catch (SQLException e) {
      LoggerFactory.getLogger(JdbcReader.class).debug("No definition of view {}", view, e);
      return null;
    }
  }

  private static Kind kind(int type, String typeName) {
    return switch (type) {
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.NUMERIC,
          Types.DECIMAL,
          Types.REAL,
          Types.FLOAT,
          Types.DOUBLE ->
          Kind.NUMBER;
      case Types.BOOLEAN -> Kind.BOOLEAN;
      default -> typeName.equals("json") ? Kind.JSON : Kind.TEXT;
    };
  }
}
