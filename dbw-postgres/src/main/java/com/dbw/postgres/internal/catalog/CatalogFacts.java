package com.dbw.postgres.internal.catalog;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Installation.Hierarchy;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The catalog in the terms of {@link com.dbw.spi.Installation}, for both kinds of capture. */
public final class CatalogFacts {
  private CatalogFacts() {}

  /** Describes every relation, given the state of its triggers by OID. */
  public static List<TableFacts> tables(Sql sql, Function<String, Triggers> triggers) {
    Catalog catalog = Catalog.readAll(sql);
    Hypertables hypertables = Hypertables.read(sql, catalog);
    return catalog.relations().stream()
        .map(relation -> facts(catalog, hypertables, relation, triggers.apply(relation.id())))
        .toList();
  }

  /** Implements {@link com.dbw.spi.Installation#hierarchy}. */
  public static Hierarchy hierarchy(Sql sql) {
    Catalog catalog = Catalog.readHierarchies(sql);
    Hierarchy found = new Hierarchy(new HashMap<>(), new HashMap<>());
    for (Relation relation : catalog.relations()) {
      boolean partitioning = relation.isPartition() || relation.kind() == Relation.Kind.PARTITIONED;
      List<Relation> others =
          partitioning ? catalog.partitions(relation) : catalog.ancestors(relation);
      if (!others.isEmpty()) {
        (partitioning ? found.partitions() : found.ancestors())
            .put(relation.name(), others.stream().map(Relation::name).toList());
      }
    }
    return found;
  }

  private static TableFacts facts(
      Catalog catalog, Hypertables hypertables, Relation relation, Triggers triggers) {
    List<Relation> partitions = relation.isPartition() ? List.of() : catalog.partitions(relation);
    Map<String, String> partitionNames = new HashMap<>();
    partitions.forEach(each -> partitionNames.put(each.id(), each.name().toString()));
    String obstacle = whyNotATable(catalog, relation);
    Nature nature = Nature.OTHER;
    if (obstacle == null) {
      obstacle = hypertables.obstacle(relation);
      if (obstacle == null) {
        obstacle = whyOutOfReach(relation, partitions);
        nature = relation.ofTool() ? Nature.TOOL : Nature.TABLE;
      } else if (hypertables.contains(relation) && !relation.ofTool()) {
        nature = Nature.UNSUPPORTED;
      }
    }
    return new TableFacts(
        relation.id(),
        relation.name(),
        relation.table().columns(),
        partitionNames,
        // A table that became a hypertable still has its triggers, but they miss rows.
        nature == Nature.UNSUPPORTED && triggers == Triggers.WORKING ? Triggers.BROKEN : triggers,
        obstacle,
        nature);
  }

  private static @Nullable String whyNotATable(Catalog catalog, Relation relation) {
    if (relation.isPartition()) {
      return "is a partition, and shows under %s. Watch that table"
          .formatted(catalog.root(relation).name());
    } else if (relation.filledByCopy()) {
      return "is filled by dbw copy, whose tables are never captured";
    }
    return switch (relation.kind()) {
      case VIEW -> "is a view. Watch the tables behind it";
      case FOREIGN -> "is a foreign table. Watch it in its own database";
      case TABLE, PARTITIONED -> null;
    };
  }

  private static @Nullable String whyOutOfReach(Relation table, List<Relation> partitions) {
    String remedy = "role %s. Connect as that role or as a member of it, with USAGE on the schema";
    if (!table.owned()) {
      return "belongs to " + remedy.formatted(table.owner());
    }
    return partitions.stream()
        .filter(partition -> !partition.owned() && partition.kind() != Relation.Kind.FOREIGN)
        .map(partition -> "has a partition that belongs to " + remedy.formatted(partition.owner()))
        .findFirst()
        .orElse(null);
  }
}
