package com.dbw.internal.source.query;

import static com.dbw.internal.source.query.SqlText.lower;

import com.dbw.config.Query;
import com.dbw.internal.source.query.Mentions.Reference;
import com.dbw.spi.QuerySupport;
import com.dbw.spi.QuerySupport.Definition;
import com.dbw.spi.QuerySupport.Field;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Traces a result's columns through views and functions, to all that their values may be from. */
final class Lineage {
  private final QuerySupport.Reader reader;
  private final Connection connection;
  private final Map<String, Statement> statements = new HashMap<>();
  private final Map<List<?>, Mentions> parsed = new HashMap<>();

  /** A column of a table, a view or the query. The table is empty if only the name is known. */
  record Origin(String table, String column) {
    /** It could be any. */
    static final Origin UNKNOWN = new Origin("", "");
  }

  private record Statement(SqlText text, List<Mentions.Branch> branches, List<Definition> named) {}

  Lineage(QuerySupport.Reader reader, Connection connection) {
    this.reader = reader;
    this.connection = connection;
  }

  /** Returns the origins of each column, by its name. */
  Map<String, Set<Origin>> of(Query query, List<Field> fields) throws SQLException {
    List<String> names = fields.stream().map(field -> field.column().name()).toList();
    Map<String, Set<Origin>> origins = new HashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      Trace trace = new Trace();
      boolean isKnown = false;
      for (Definition each : statement(query.sql()).named) {
        int position = columnsOf(each).indexOf(field.origin());
        if (each.name().equals(field.table()) && position >= 0) {
          trace.column(each, position);
          isKnown = true;
        }
      }
      if (!isKnown) {
        trace.expression(query.sql(), names, i);
      }
      trace.found.add(new Origin(query.name(), names.get(i)));
      if (!field.origin().isEmpty()) {
        trace.found.add(new Origin(field.table(), field.origin()));
      }
      origins.put(names.get(i), trace.found);
    }
    return origins;
  }

  private Statement statement(String sql) throws SQLException {
    Statement statement = statements.get(sql);
    if (statement == null) {
      SqlText text = new SqlText(sql);
      statement =
          new Statement(
              text, Mentions.branches(text.nodes()), reader.definitions(connection, text.names()));
      statements.put(sql, statement);
    }
    return statement;
  }

  private static List<String> columnsOf(Definition definition) {
    if (definition instanceof Definition.Stored table) {
      return table.columns();
    }
    return definition instanceof Definition.Derived view ? view.columns() : List.of();
  }

  /** The search for one column's origins. */
  private final class Trace {
    private final Set<Origin> found = new HashSet<>();
    private final Set<List<?>> visited = new HashSet<>();

    void expression(String sql, List<String> names, int position) throws SQLException {
      Statement statement = statement(sql);
      Mentions mentions =
          parsed.computeIfAbsent(
              List.of(sql, names, position),
              any -> new Mentions(statement.branches, names, position));
      for (Reference reference : mentions.columns()) {
        if (!visited.add(List.of(sql, reference))) {
          continue; // every column of a view mentions all those of its subqueries
        }
        found.add(new Origin("", reference.name()));
        List<Definition> qualified =
            statement.named.stream()
                .filter(each -> !columnsOf(each).isEmpty())
                .filter(each -> statement.text.standsFor(reference.qualifier(), lower(each.name())))
                .toList();
        for (Definition each : qualified.isEmpty() ? statement.named : qualified) {
          List<String> columns = columnsOf(each);
          for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).equalsIgnoreCase(reference.name())) {
              column(each, i);
            }
          }
        }
      }
      for (Definition each : statement.named) {
        String name = lower(each.name());
        if (mentions.wholes().stream().anyMatch(word -> statement.text.standsFor(word, name))) {
          whole(each);
        }
      }
    }

    void column(Definition relation, int position) throws SQLException {
      String column = columnsOf(relation).get(position);
      found.add(new Origin(relation.name(), column));
      if (relation instanceof Definition.Stored table) {
        table.kin().forEach(name -> found.add(new Origin(name, column)));
      } else if (relation instanceof Definition.Derived view) {
        String sql = view.sql();
        if (sql == null) {
          found.add(Origin.UNKNOWN);
        } else if (visited.add(List.of(sql, position))) {
          expression(sql, view.columns(), position);
        }
      }
    }

    /** A function may return any column of what its source names, in a string or not. */
    private void whole(Definition definition) throws SQLException {
      for (int i = 0; i < columnsOf(definition).size(); i++) {
        column(definition, i);
      }
      if (definition instanceof Definition.Routine routine && visited.add(List.of(routine))) {
        String words = routine.source().replaceAll("(?U)(\"[\\w -]+\")|\\W", " $1 ");
        for (Definition each : statement(words).named) {
          whole(each);
        }
      }
    }
  }
}
