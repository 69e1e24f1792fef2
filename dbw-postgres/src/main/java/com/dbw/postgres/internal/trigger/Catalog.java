package com.dbw.postgres.internal.trigger;

import static com.dbw.postgres.internal.trigger.Jooq.flag;
import static com.dbw.postgres.internal.trigger.Jooq.text;
import static org.jooq.impl.DSL.table;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user's tables, as PostgreSQL's catalog has them now. */
final class Catalog {
  private final Map<String, Relation> byId = new LinkedHashMap<>();
  private final Map<String, List<Relation>> partitionsByRoot = new HashMap<>();

  private record Relation(
      String id,
      TableName name,
      String kind,
      @Nullable String parent,
      String owner,
      boolean owned,
      List<String> columns,
      Triggers triggers,
      boolean filledByCopy) {}

  Catalog(Jooq jooq, State state) {
    String hasTriggers =
        "exists (select from pg_catalog.pg_trigger t where t.tgrelid = c.oid and t.tgname = 'dbw_truncate')";
    jooq.fetch(
            jooq.dsl()
                .select(
                    text("c.oid"),
                    text("n.nspname"),
                    text("c.relname"),
                    text("c.relkind"),
                    text(
                        "(select inhparent from pg_inherits where inhrelid = c.oid and c.relispartition)"),
                    text("c.relowner::regrole"),
                    flag(
                        "pg_has_role(c.relowner, 'usage') and has_schema_privilege(n.oid, 'usage')"),
                    text(
                        "array(select attname::text from pg_attribute"
                            + " where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)"),
                    flag(hasTriggers),
                    flag(
                        state == State.SOUND
                            ? "c.relkind in ('r', 'p') and not c.relispartition and "
                                + hasTriggers
                                + " and not exists (select from dbw.repairs(c.oid))"
                            : "false"),
                    flag(CopyMark.isOn("c.oid")))
                .from(table("pg_catalog.pg_class c"))
                .join(table("pg_catalog.pg_namespace n"))
                .on("n.oid = c.relnamespace")
                .where("c.relkind in ('r', 'p', 'v', 'm', 'f')")
                .and("n.nspname !~ '^pg_' and n.nspname <> 'information_schema'")
                // The original Dbw keeps a table dbw_audit beside the application's.
                .and("c.relname <> 'dbw_audit' and not (n.nspname = 'dbw' and c.relname ~ '^dbw_')")
                .orderBy(text("n.nspname"), text("c.relname")),
            row ->
                new Relation(
                    row.getString(1),
                    new TableName(row.getString(2), row.getString(3)),
                    row.getString(4),
                    row.getString(5),
                    row.getString(6),
                    row.getBoolean(7),
                    List.of(Sql.texts(row, 8)),
                    row.getBoolean(10)
                        ? Triggers.WORKING
                        : row.getBoolean(9) ? Triggers.BROKEN : Triggers.NONE,
                    row.getBoolean(11)))
        .forEach(relation -> byId.put(relation.id, relation));
    for (Relation relation : byId.values()) {
      if (relation.parent != null) {
        partitionsByRoot.computeIfAbsent(root(relation).id, id -> new ArrayList<>()).add(relation);
      }
    }
  }

  List<TableFacts> tables() {
    return byId.values().stream().map(this::facts).toList();
  }

  private TableFacts facts(Relation relation) {
    List<Relation> partitions = partitionsByRoot.getOrDefault(relation.id, List.of());
    Map<String, String> partitionNames = new HashMap<>();
    partitions.forEach(partition -> partitionNames.put(partition.id, partition.name.toString()));
    String notATable = whyNotATable(relation);
    return new TableFacts(
        relation.id,
        relation.name,
        relation.columns,
        partitionNames,
        relation.triggers,
        notATable != null ? notATable : whyOutOfReach(relation, partitions),
        notATable != null ? Nature.OTHER : Nature.TABLE);
  }

  private @Nullable String whyNotATable(Relation relation) {
    if (relation.parent != null) {
      return "is a partition, and shows under %s. Watch that table".formatted(root(relation).name);
    } else if (relation.filledByCopy) {
      return "is filled by dbw copy, whose tables are never captured";
    }
    return switch (relation.kind) {
      case "v", "m" -> "is a view. Watch the tables behind it";
      case "f" -> "is a foreign table. Watch it in its own database";
      default -> null;
    };
  }

  private static @Nullable String whyOutOfReach(Relation table, List<Relation> partitions) {
    String remedy = "role %s. Connect as that role or as a member of it, with USAGE on the schema";
    if (!table.owned) {
      return "belongs to " + remedy.formatted(table.owner);
    }
    return partitions.stream()
        .filter(partition -> !partition.owned && !partition.kind.equals("f"))
        .map(partition -> "has a partition that belongs to " + remedy.formatted(partition.owner))
        .findFirst()
        .orElse(null);
  }

  private Relation root(Relation relation) {
    Relation parent = relation.parent == null ? null : byId.get(relation.parent);
    return parent == null ? relation : root(parent);
  }
}
