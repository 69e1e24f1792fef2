package com.dbw.internal.mask;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that the tables of one database, and their columns, have had. A rename must neither
 * lift a mask nor hide a table's history. Thread-safe.
 */
public final class Aliases {
  private final Map<String, Set<Naming>> byId = new ConcurrentHashMap<>();
  private final Map<TableName, Set<String>> ids = new ConcurrentHashMap<>();
  private final Map<TableName, Set<TableName>> kin = new ConcurrentHashMap<>();

  /**
   * What a table and its columns were called at one time.
   *
   * @param id as in {@link Table#id()}
   */
  public record Naming(String id, TableName name, List<String> columns) {
    public static Naming of(Table table) {
      return new Naming(table.id(), table.watchedName(), table.columnNames());
    }

    // Written out, as in TableName, for the sake of the CLI's start.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Naming that
          && id.equals(that.id)
          && name.equals(that.name)
          && columns.equals(that.columns);
    }

    @Override
    public int hashCode() {
      return Objects.hash(id, name, columns);
    }
  }

  /** Takes in what a table is or was called. */
  public void note(Naming naming) {
    byId.computeIfAbsent(naming.id, id -> ConcurrentHashMap.newKeySet()).add(naming);
    ids.computeIfAbsent(naming.name, name -> ConcurrentHashMap.newKeySet()).add(naming.id);
  }

  /** Takes in, for some tables, the others whose masks hold for them. */
  public void noteKin(Map<TableName, List<TableName>> more) {
    more.forEach(
        (table, others) ->
            kin.computeIfAbsent(table, any -> ConcurrentHashMap.newKeySet()).addAll(others));
  }

  /** Returns a table's name, and its other names that no other table has had. */
  public Set<TableName> namesOf(Table table) {
    return table.id().isEmpty() ? namesOf(table.name()) : namesOf(table.id(), table.watchedName());
  }

  /** Like {@link #namesOf(Table)}, for each table that has had a name. */
  public Set<TableName> namesOf(TableName name) {
    return Stream.concat(
            Stream.of(name), idsOf(name).stream().flatMap(id -> namesOf(id, name).stream()))
        .collect(Collectors.toSet());
  }

  private Set<TableName> namesOf(String id, TableName own) {
    return Stream.concat(
            Stream.of(own),
            namingsOf(id).stream().map(Naming::name).filter(name -> idsOf(name).size() == 1))
        .collect(Collectors.toSet());
  }

  /** Returns the columns of the tables whose ids pass a test, under every name. */
  public Columns columns(Predicate<String> wanted) {
    Map<TableName, Set<String>> columns = new HashMap<>();
    byId.forEach(
        (id, namings) -> {
          for (Naming naming : wanted.test(id) ? namings : Set.<Naming>of()) {
            columns.computeIfAbsent(naming.name, name -> new HashSet<>()).addAll(naming.columns);
          }
        });
    return new Columns(columns);
  }

  /** Returns the positions of the columns that pass a test under any names, or that may. */
  public BitSet positions(Table table, BiPredicate<TableName, String> test) {
    Naming own = Naming.of(table);
    note(own);
    return positions(own, test);
  }

  /** Returns a list, with an entry for each other name that one of its columns has or had. */
  public ColumnList widen(ColumnList list) {
    BiPredicate<TableName, String> listed = list.matcher();
    List<String> others = new ArrayList<>();
    for (Naming naming : byId.values().stream().flatMap(Set::stream).toList()) {
      BitSet positions = positions(naming, listed);
      boolean whole = positions.cardinality() == naming.columns.size();
      for (String column : positions.stream().mapToObj(naming.columns::get).toList()) {
        if (!listed.test(naming.name, column)) {
          others.add(naming.name.name() + "." + (whole ? "*" : column));
        }
      }
    }
    return list.and(new ColumnList(others));
  }

  private BitSet positions(Naming own, BiPredicate<TableName, String> test) {
    Set<Naming> past = pastOf(own);
    Set<TableName> names = new HashSet<>();
    for (Naming naming : past) {
      names.add(naming.name);
      kin.getOrDefault(naming.name, Set.of()).forEach(other -> names.addAll(namesOf(other)));
    }
    BitSet positions = new BitSet();
    for (Naming other : past) {
      for (int i = 0; i < other.columns.size(); i++) {
        String column = other.columns.get(i);
        if (names.stream().noneMatch(name -> test.test(name, column))) {
          continue;
        }
        if (other.id.equals(own.id) || !own.columns.contains(column)) {
          BitSet candidates = counterparts(other.columns, i, own.columns);
          candidates.stream()
              .filter(
                  at -> past.stream().noneMatch(each -> follows(own.columns.get(at), column, each)))
              .forEach(positions::set);
        } else {
          positions.set(own.columns.indexOf(column)); // a table made anew may have another order
        }
      }
    }
    return positions;
  }

  /** A column that has stood after another is not that one under a new name. */
  private static boolean follows(String column, String other, Naming naming) {
    int position = naming.columns.indexOf(other);
    return position >= 0 && naming.columns.indexOf(column) > position;
  }

  /** A rename keeps a table's id, and a restore its name. */
  private Set<Naming> pastOf(Naming own) {
    Set<Naming> past = new HashSet<>();
    Deque<Naming> open = new ArrayDeque<>(List.of(own));
    while (!open.isEmpty()) {
      Naming next = open.remove();
      if (past.add(next)) {
        for (String id : idsOf(next.name)) {
          namingsOf(id).stream().filter(other -> other.name.equals(next.name)).forEach(open::add);
        }
        namingsOf(next.id).stream().filter(other -> !isStranger(next, other)).forEach(open::add);
      }
    }
    return past;
  }

  /**
   * After a restore, an id may be another table's. Then both have two ids, and little in common.
   */
  private boolean isStranger(Naming one, Naming other) {
    long shared = one.columns.stream().filter(other.columns::contains).count();
    return !one.name.equals(other.name)
        && idsOf(one.name).size() > 1
        && idsOf(other.name).size() > 1
        && shared * 2 < Math.min(one.columns.size(), other.columns.size());
  }

  private Set<Naming> namingsOf(String id) {
    return byId.getOrDefault(id, Set.of());
  }

  /** Returns the ids of the tables that have had a name. */
  public Set<String> idsOf(TableName name) {
    return ids.getOrDefault(name, Set.of());
  }

  /**
   * Columns keep their order, and new ones come last. So a column is found again between the
   * nearest of its neighbours that have kept their names, and no later than its own name. Where a
   * rename cannot be told from a drop and an addition, every candidate is marked.
   */
  private static BitSet counterparts(List<String> from, int position, List<String> in) {
    BitSet marks = new BitSet();
    int same = in.indexOf(from.get(position));
    int after = -1;
    for (int i = position - 1; i >= 0 && after < 0; i--) {
      after = in.indexOf(from.get(i));
      // A neighbour that is further back may have been dropped and added again, as for a new type.
      for (int j = i; same < 0 && j < after; j++) {
        marks.set(j, marks.get(j) || !from.contains(in.get(j)));
      }
    }
    int before = -1;
    for (int i = position + 1; i < from.size() && before < 0; i++) {
      before = in.indexOf(from.get(i));
    }
    int end = before < 0 ? in.size() : before;
    if (same >= 0) {
      marks.set(same);
      end = Math.min(end, same);
    }
    if (after + 1 < end && same != position) {
      marks.set(after + 1, end);
    }
    return marks;
  }
}
