package com.dbw.postgres.internal.logical;

import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.postgres.internal.catalog.CatalogFacts;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.trigger.TableLocks;
import com.dbw.spi.AuditSource.State;
import com.dbw.spi.Coverage;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.CachedPlan;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.Storage;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One watch's tables. Each partition is published by itself: under a published root, a new one
 * would lack a replica identity, and the application's updates of it would fail.
 */
final class PublishedTables implements Installation {
  private static final String FINGERPRINT =
      """
      select concat_ws(' ', count(*), sum(hashtext(oid || ':' || xmin))) from (
        select oid, xmin from pg_class where relkind in ('r', 'p', 'f') and relpersistence <> 't' and oid >= 16384
        union all select oid, xmin from pg_publication
        union all select oid, xmin from pg_publication_rel) every
      """;

  private static final String LEAVES =
      """
      select c.oid, coalesce(pg_partition_root(c.oid), c.oid)::oid, c.oid::regclass::text,
             c.oid in (select prrelid from pg_publication_rel r join pg_publication p on p.oid = r.prpubid
                       where pubname = ?),
             c.relreplident = 'f', %s
      from pg_class c where c.relkind in ('r', 'f') and c.relpersistence <> 't' and c.oid >= 16384
      """;

  private final Sql sql;
  private final Publications publications;
  private final Relations relations;
  private final SchemaChangeQueue schemaChanges;
  private final Watch watch;
  private final String name;
  private final Consumer<Notice> notices;
  private final Map<String, WatchedTable> listed = new ConcurrentHashMap<>();
  private final Map<String, Instant> since = new ConcurrentHashMap<>();
  private Map<String, List<Leaf>> leavesByRoot = Map.of();
  private volatile boolean suspended;

  /** A table or partition that stores rows. */
  private record Leaf(
      String id,
      String root,
      String name,
      boolean published,
      boolean full,
      @Nullable String obstacle) {
    boolean works() {
      return published && full && obstacle == null;
    }

    boolean breaksUpdates() {
      return published && obstacle != null;
    }
  }

  PublishedTables(
      Sql sql,
      Watch watch,
      Relations relations,
      SchemaChangeQueue schemaChanges,
      Consumer<Notice> notices) {
    this.schemaChanges = schemaChanges;
    this.sql = sql;
    this.publications = new Publications(sql);
    this.relations = relations;
    this.watch = watch;
    this.name = Publications.nameFor(watch);
    this.notices = notices;
  }

  String description() {
    return watch.who() + " with " + watch.label();
  }

  /** From here on, nothing is created: the stream is lost, or the database is being copied. */
  void suspend() {
    suspended = true;
  }

  /** Starts over, after a gap that covers all tables. */
  void resume() {
    since.clear();
    suspended = false;
  }

  @Override
  public String fingerprint(Watch ignored) {
    return sql.one(FINGERPRINT, row -> row.getString(1));
  }

  @Override
  public Hierarchy hierarchy() {
    return CatalogFacts.hierarchy(sql);
  }

  @Override
  public boolean storeSchemaChanges() {
    schemaChanges.scan();
    return true;
  }

  @Override
  public Snapshot snapshot() {
    List<TableFacts> tables = CatalogFacts.tables(sql, id -> Triggers.NONE);
    List<Leaf> leaves =
        sql.list(LEAVES.formatted(Publications.obstacle()), PublishedTables::leaf, name);
    leavesByRoot = leaves.stream().collect(Collectors.groupingBy(Leaf::root));
    boolean sound = publications.exists(name) && leaves.stream().noneMatch(Leaf::breaksUpdates);
    return new Snapshot(
        sound ? State.SOUND : State.DAMAGED,
        tables.stream().map(this::facts).toList(),
        Map.of(watch, List.copyOf(listed.values())));
  }

  private static Leaf leaf(ResultSet row) throws SQLException {
    return new Leaf(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getBoolean(4),
        row.getBoolean(5),
        row.getString(6));
  }

  private List<Leaf> leaves(String root) {
    return leavesByRoot.getOrDefault(root, List.of());
  }

  private TableFacts facts(TableFacts table) {
    List<Leaf> leaves = leaves(table.id());
    String obstacle = table.obstacle();
    for (Leaf leaf : leaves) {
      if (obstacle == null && leaf.obstacle != null) {
        obstacle =
            (leaf.id.equals(table.id()) ? "" : "has a partition that ")
                + leaf.obstacle
                + ", which logical capture cannot follow. Use trigger capture";
      }
    }
    boolean works = since.containsKey(table.id()) && leaves.stream().allMatch(Leaf::works);
    return new TableFacts(
        table.id(),
        table.name(),
        table.columns(),
        table.partitions(),
        works ? Triggers.WORKING : Triggers.NONE,
        obstacle,
        table.nature());
  }

  @Override
  public void install() {
    requireActive();
    if (!publications.exists(name)) {
      publications.create(name, description());
    }
    leavesByRoot.forEach(
        (root, leaves) -> {
          if (leaves.stream().anyMatch(Leaf::breaksUpdates)) {
            withdraw(root);
          }
        });
  }

  @Override
  public void attach(Watch ignored, TableFacts table) {
    boolean wasCaptured = since.containsKey(table.id());
    for (Leaf leaf : leaves(table.id())) {
      if (!leaf.works()) {
        requireActive();
        publish(leaf);
        relations.remember(leaf.id);
      }
      if (wasCaptured && !leaf.published) {
        notices.accept(
            Notice.now(
                sql.link().database(),
                Notice.Cause.TRIGGERS_OFF,
                table.name(),
                "%s was not published until now, so changes to it may be missing."
                    .formatted(leaf.name)));
      }
    }
    listed.put(table.id(), new WatchedTable(table.id(), table.name(), table.partitions()));
    if (!wasCaptured || !leaves(table.id()).stream().allMatch(Leaf::published)) {
      // By the clock that stamps the commits.
      since.put(table.id(), sql.one("select clock_timestamp()", row -> Sql.time(row, 1)));
    }
  }

  private void publish(Leaf leaf) {
    try {
      publications.publish(name, leaf.id, leaf.name);
    } catch (DatabaseException e) {
      DatabaseException error = TableLocks.asRefusal(e, "publication");
      if (error.reason() == DatabaseException.Reason.REFUSED) {
        // Else a table that is named as skipped would show the rows of some partitions.
        leaves(leaf.root).forEach(each -> publications.withdraw(name, each.id, each.name));
      }
      throw error;
    }
  }

  @Override
  public boolean release(Watch ignored, WatchedTable table) {
    withdraw(table.id());
    return true;
  }

  private void withdraw(String root) {
    for (Leaf leaf : leaves(root)) {
      if (leaf.published) {
        publications.withdraw(name, leaf.id, leaf.name);
      }
    }
    listed.remove(root);
    since.remove(root);
  }

  @Override
  public void unregister(Watch ignored) {
    publications.remove(name);
  }

  @Override
  public void purge() {
    publications.removeAll();
  }

  @Override
  public Coverage coverage(Instant from) {
    Map<TableName, Instant> byName = new HashMap<>();
    listed.forEach((id, table) -> byName.put(table.name(), since.getOrDefault(id, Instant.MAX)));
    return new Coverage(byName, List.of());
  }

  private void requireActive() {
    if (suspended) {
      throw new DatabaseException(
          DatabaseException.Reason.UNAVAILABLE, "The stream is lost.", null);
    }
  }

  // A watch is known by its publication, and leaves nothing for a later run to recall.

  @Override
  public void register(Watch ignored) {}

  @Override
  public Optional<CachedPlan> recall(Watch ignored) {
    return Optional.empty();
  }

  @Override
  public void remember(Watch ignored, String fingerprint, String checksum, List<String> remarks) {}

  @Override
  public Storage storage() {
    return new Storage(0, 0L);
  }
}
