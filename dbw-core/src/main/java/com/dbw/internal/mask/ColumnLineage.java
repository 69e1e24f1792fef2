package com.dbw.internal.mask;

import static com.dbw.internal.mask.SqlText.lower;

import com.dbw.config.Query;
import com.dbw.internal.mask.SelectReferences.Branch;
import com.dbw.internal.mask.SelectReferences.Reference;
import com.dbw.spi.QuerySupport.Definition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds all the columns from which each column of a query's result may take its value. It reads the
 * query and each view once, into a graph whose edges lead from a value to its inputs.
 */
final class ColumnLineage {
  private final List<Relation> relations;

  /** A column of a table, a view or the query. The table is empty if only the name is known. */
  record Origin(String table, String column) {
    /** Stands for any column at all. */
    static final Origin UNKNOWN = new Origin("", "");
  }

  /** A column of the result, and what the driver says it is a plain copy of. */
  record ResultColumn(String name, Origin copyOf) {}

  /** A column, a whole row, a function's result, or all that a statement's subqueries return. */
  private static final class Vertex {
    final List<Origin> origins = new ArrayList<>();
    final List<Vertex> inputs = new ArrayList<>();
  }

  /** A table, a view or a function. */
  private static final class Relation {
    final Definition definition;
    final String name;
    final List<String> columnNames;
    final Vertex row = new Vertex();
    final List<Vertex> columns = new ArrayList<>();

    Relation(Definition definition) {
      this.definition = definition;
      this.name = lower(definition.name());
      List<String> owners = new ArrayList<>(List.of(definition.name()));
      if (definition instanceof Definition.Stored table) {
        owners.addAll(table.related());
        columnNames = table.columns();
      } else {
        columnNames = definition instanceof Definition.Derived view ? view.columns() : List.of();
      }
      for (String column : columnNames) {
        Vertex vertex = new Vertex();
        owners.forEach(owner -> vertex.origins.add(new Origin(owner, column)));
        columns.add(vertex);
      }
      row.inputs.addAll(columns);
    }
  }

  /** Takes the definitions of all the {@link #wordsOf words} of the query, and of their words. */
  ColumnLineage(List<Definition> definitions) {
    relations = definitions.stream().map(Relation::new).toList();
    for (Relation relation : relations) {
      if (relation.definition instanceof Definition.Derived view) {
        String sql = view.sql();
        if (sql == null) {
          relation.columns.forEach(column -> column.origins.add(Origin.UNKNOWN));
        } else {
          link(new SqlText(sql), view.columns(), relation.columns);
        }
      } else if (relation.definition instanceof Definition.Routine function) {
        named(wordsOf(function)).forEach(other -> relation.row.inputs.add(other.row));
        if (function.opaque()) {
          relation.row.origins.add(Origin.UNKNOWN);
        }
      }
    }
  }

  /** Returns the words of a view's or a function's source that may name another. */
  static Set<String> wordsOf(Definition definition) {
    if (definition instanceof Definition.Routine function) {
      // Words inside strings count too, since a function's body is one.
      return new SqlText(function.source().replaceAll("(?U)(\"[\\w -]+\")|\\W", " $1 ")).names();
    }
    String sql = definition instanceof Definition.Derived view ? view.sql() : null;
    return sql == null ? Set.of() : new SqlText(sql).names();
  }

  /** Returns the origins of each column of a result, by its name. */
  Map<String, Set<Origin>> of(Query query, List<ResultColumn> result) {
    SqlText text = new SqlText(query.sql());
    List<Vertex> expressions = result.stream().map(column -> new Vertex()).toList();
    link(text, result.stream().map(ResultColumn::name).toList(), expressions);
    Map<String, Set<Origin>> origins = new HashMap<>();
    for (int i = 0; i < result.size(); i++) {
      ResultColumn column = result.get(i);
      // The origin that the driver reports is exact. Parsing the SQL would count a whole subquery.
      List<Vertex> copied = new ArrayList<>();
      for (Relation relation : named(text.names())) {
        int position = relation.columnNames.indexOf(column.copyOf.column);
        if (relation.definition.name().equals(column.copyOf.table) && position >= 0) {
          copied.add(relation.columns.get(position));
        }
      }
      Set<Origin> found = reachable(copied.isEmpty() ? List.of(expressions.get(i)) : copied);
      found.add(new Origin(query.name(), column.name));
      if (!column.copyOf.column.isEmpty()) {
        found.add(column.copyOf);
      }
      origins.put(column.name, found);
    }
    return origins;
  }

  /** Gives each column of a SELECT its inputs. */
  private void link(SqlText text, List<String> names, List<Vertex> columns) {
    List<Relation> named = named(text.names());
    List<Branch> branches = SelectReferences.branches(text.nodes());
    Vertex subqueries = new Vertex();
    link(text, named, SelectReferences.ofSubqueries(branches), subqueries);
    for (int i = 0; i < columns.size(); i++) {
      SelectReferences references = SelectReferences.ofColumn(branches, names, i);
      link(text, named, references, columns.get(i));
      // An expression without a column, such as count(*), takes no value from a subquery.
      if (!references.columns().isEmpty()
          || branches.stream().anyMatch(branch -> branch.items().isEmpty())) {
        columns.get(i).inputs.add(subqueries);
      }
    }
  }

  private static void link(
      SqlText text, List<Relation> named, SelectReferences references, Vertex vertex) {
    for (Reference reference : references.columns()) {
      vertex.origins.add(new Origin("", reference.name()));
      List<Relation> qualified =
          named.stream()
              .filter(each -> !each.columns.isEmpty())
              .filter(each -> text.standsFor(reference.qualifier(), each.name))
              .toList();
      for (Relation relation : qualified.isEmpty() ? named : qualified) {
        for (int i = 0; i < relation.columns.size(); i++) {
          if (relation.columnNames.get(i).equalsIgnoreCase(reference.name())) {
            vertex.inputs.add(relation.columns.get(i));
          }
        }
      }
    }
    for (Relation relation : named) {
      if (references.rows().stream().anyMatch(word -> text.standsFor(word, relation.name))) {
        vertex.inputs.add(relation.row);
      }
    }
  }

  private List<Relation> named(Set<String> words) {
    return relations.stream().filter(relation -> words.contains(relation.name)).toList();
  }

  private static Set<Origin> reachable(List<Vertex> start) {
    Set<Origin> origins = new HashSet<>();
    Set<Vertex> seen = new HashSet<>(start);
    Deque<Vertex> pending = new ArrayDeque<>(start);
    while (!pending.isEmpty()) {
      Vertex vertex = pending.remove();
      origins.addAll(vertex.origins);
      vertex.inputs.stream().filter(seen::add).forEach(pending::add);
    }
    return origins;
  }
}
