package com.dbw.spi;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.UsageException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * dbw's own objects in one database, its triggers, and the list of who watches what. dbw decides
 * what is needed; the dialect does it. Each step can be repeated, is safe beside another dbw, and
 * fails with {@link DatabaseException.Reason#BLOCKED} instead of holding up writers.
 */
public interface Installation {

  /**
   * Returns a text that changes whenever a {@link #snapshot} could find something to do for a
   * watch. It is called often, and must be cheap.
   *
   * @throws DatabaseException with {@code NOT_INSTALLED} if dbw's objects are missing
   */
  String fingerprint(Watch watch);

  /** Returns what was last {@link #remember remembered} for a watch, if its fingerprint stands. */
  Optional<CachedPlan> recall(Watch watch);

  /** Stores the outcome of a complete plan. */
  void remember(Watch watch, String fingerprint, String checksum, List<String> remarks);

  /** Reads the tables and the watches. Changes nothing, and works where nothing is installed. */
  Snapshot snapshot();

  /** Creates or repairs dbw's own objects. */
  void install();

  /** Stores a watch, without tables. */
  void register(Watch watch);

  /**
   * Stores the size of the history at which a watch wants recording to stop while no dbw is
   * connected. The largest that any watch states holds.
   *
   * @param bytes null if this watch states none
   */
  default void limitHistory(Watch watch, @Nullable Long bytes) {
    if (bytes != null) {
      throw new UsageException(
          "This kind of database has no historyLimit. Remove it, and use operationsLimit.");
    }
  }

  /**
   * Gives a table working triggers and enters it on a watch's list. If it should have had them
   * already, this stores a {@link AuditLog#gaps gap}.
   *
   * @throws DatabaseException with {@code REFUSED} if this table takes no trigger
   */
  void attach(Watch watch, TableFacts table);

  /**
   * Takes a table off a watch's list, and removes its triggers unless another watch lists it. That
   * starts a {@link Coverage.Pause}.
   *
   * @return whether they were removed
   */
  boolean release(Watch watch, WatchedTable table);

  /** Removes a watch that lists no tables. With the last watch, dbw's own objects go too. */
  void unregister(Watch watch);

  /**
   * Removes everything that dbw created, for every watch. After {@code BLOCKED}, calling again goes
   * on with what is left.
   */
  void purge();

  /**
   * Returns when the tables were captured, without the pauses that were over before a time. A table
   * that the last {@link #snapshot} found to be losing rows is not among those captured now.
   */
  Coverage coverage(Instant from);

  /**
   * After a {@link #snapshot}: ends the pauses of the tables that are gone, so that none passes to
   * a later table of the same name.
   */
  default void reviewPauses() {}

  /**
   * Stores the schema changes made since any dbw last looked, but for those of tables that are
   * locked. It is called as often as {@link #fingerprint}, and must be as cheap.
   *
   * @return false if the dialect keeps no {@link AuditLog#schemaChanges}, so that a watch must
   *     report the tables that are renamed or dropped itself
   */
  default boolean storeSchemaChanges() {
    return false;
  }

  /**
   * Returns the tables that were new when they were {@link #attach attached}. The history has their
   * creation, and either the rows that they held by then or a gap for those.
   */
  default Set<TableName> takenUpAsNew() {
    return Set.of();
  }

  /** Notes that a watch does not want these tables, so that they are not new if it does later. */
  default void passOver(Watch watch, List<TableFacts> tables) {}

  /**
   * Keeps a gap that a watch has found, for every reader of the history.
   *
   * @param key the same for each watch that finds it
   * @return false if the dialect keeps none, so that the watch must report it itself
   */
  default boolean storeGap(String key, Notice gap) {
    return false;
  }

  /**
   * Returns the gaps that stand after an operation, although its transaction may lack writes: it
   * committed after a table's triggers were last known to work. Each names its table. A gap that
   * {@link #attach} has not stored yet stands after {@link Long#MAX_VALUE}.
   */
  default List<AuditLog.Gap> gapsReachingBackTo(long no) {
    return List.of();
  }

  /** Returns which tables inherit from others, and which have partitions. */
  default Hierarchy hierarchy() {
    return new Hierarchy(Map.of(), Map.of());
  }

  /** Tells whether another dbw is connected, as far as the dialect can see. */
  default boolean hasCompany() {
    return false;
  }

  /**
   * Returns what lets dbw leave the database and take the history along. Without it, the history
   * stays in the database until a {@link #purge}.
   */
  default Optional<HistoryTransfer> transfer() {
    return Optional.empty();
  }

  /** Says how much history is stored. Changes nothing. */
  Storage storage();

  /**
   * A config file, a user of a URL, or a {@link com.dbw.Watcher}.
   *
   * @param who the operating system's user and host
   * @param pid the process with which the watch ends, or null if it lasts
   */
  record Watch(String id, String label, String who, @Nullable Long pid) {}

  /**
   * A table on a watch's list.
   *
   * @param partitions their names by id, when the table was last attached
   */
  record WatchedTable(String id, TableName name, Map<String, String> partitions) {}

  /**
   * A table, view or partition as it is now.
   *
   * @param id as in {@link com.dbw.Table#id()}
   * @param partitions their names by id
   * @param obstacle why this role cannot watch it, and the remedy, as a clause after its name
   */
  record TableFacts(
      String id,
      TableName name,
      List<Column> columns,
      Map<String, String> partitions,
      Triggers triggers,
      @Nullable String obstacle,
      Nature nature) {}

  /**
   * How tables belong together, at every level. A table without relatives has no entry.
   *
   * @param ancestors the tables that a table inherits from. Its rows show under its own name
   * @param partitions those of a partitioned table, under whose name their rows show
   */
  record Hierarchy(
      Map<TableName, List<TableName>> ancestors, Map<TableName, List<TableName>> partitions) {}

  /** Whether a list of "all tables" takes something in. */
  enum Nature {
    TABLE,
    /** A table of an extension or of another tool: watched only when it is named. */
    TOOL,
    /** A table of the application that no role can watch. It is named as skipped. */
    UNSUPPORTED,
    /** A view, a partition or the like: passed over in silence unless it is named. */
    OTHER
  }

  /** The state of a table's triggers. */
  enum Triggers {
    NONE,
    WORKING,
    /** Some are missing, disabled or out of date. */
    BROKEN
  }

  /** The state of dbw's own objects. */
  enum State {
    ABSENT,
    SOUND,
    /** Incomplete, out of date, or open to other roles by accident. */
    DAMAGED
  }

  /** The database as it is. */
  record Snapshot(State state, List<TableFacts> tables, Map<Watch, List<WatchedTable>> watches) {}

  /** The outcome of a watch's last complete plan. */
  record CachedPlan(
      String fingerprint, String checksum, List<String> remarks, List<WatchedTable> tables) {}

  /**
   * The size of the history.
   *
   * @param bytes null if the dialect cannot tell
   */
  record Storage(long operations, @Nullable Long bytes) {}
}
