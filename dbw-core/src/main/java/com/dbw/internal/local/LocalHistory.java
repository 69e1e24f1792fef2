package com.dbw.internal.local;

import com.dbw.DbwException;
import com.dbw.Operation;
import com.dbw.Transaction;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.spill.StateFiles;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.HistoryTransfer;
import com.dbw.spi.HistoryTransfer.Continuation;
import com.dbw.spi.HistoryTransfer.TableVersion;
import com.dbw.spi.TriggerCapture;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One database's local history, and how it stands to the installation that is there now.
 *
 * <p>An installation that this history has started goes on from its last number, and readers get
 * both as one. Any other installation has numbers of its own. Readers then get only that, and it is
 * renumbered when it is saved.
 */
public final class LocalHistory {
  private final HistoryStore store;
  private final ManagedLink link;
  private final TriggerCapture database;
  private final HistoryTransfer transfer;
  private final String who;
  private final BooleanSupplier isTemporary;
  private volatile @Nullable HistoryFolder folder;
  private volatile @Nullable Parts parts;
  private volatile Index joinedIndex = Index.EMPTY;
  private volatile boolean recording;

  /**
   * What readers get.
   *
   * @param installation null where dbw is not installed
   * @param local null if they get only the installation's history
   * @param knowsSchema whether {@code local} has the schema changes since its last run
   */
  record Parts(@Nullable String installation, @Nullable LocalLog local, boolean knowsSchema) {

    /** Tells whether a number is before the installation's, or there is no installation. */
    boolean isLocal(long no) {
      return local != null && (installation == null || no <= local.index().last());
    }

    AuditLog holding(long no, AuditLog database) {
      return local != null && isLocal(no) ? local : database;
    }

    AuditLog latest(AuditLog database) {
      return holding(Long.MAX_VALUE, database);
    }

    /** Returns the one or two that there are, the earlier first. */
    List<AuditLog> logs(AuditLog database) {
      return local == null || installation == null
          ? List.of(latest(database))
          : List.of(local, database);
    }

    <T> List<T> fromBoth(AuditLog database, Function<AuditLog, List<T>> question) {
      return logs(database).stream().flatMap(log -> question.apply(log).stream()).toList();
    }
  }

  /**
   * What a save has done.
   *
   * @param added the local numbers of the operations that were new
   * @param shift what was added to the numbers that they had in the database
   * @param firstKept the oldest number that is within the limits
   */
  public record Saved(Range added, long shift, long firstKept) {}

  /**
   * Uses neither the link nor the files yet.
   *
   * @param who tells this user's history from that of another machine with the same paths
   * @param isTemporary whether the session is one that leaves the database
   */
  public LocalHistory(
      HistoryStore store,
      ManagedLink link,
      TriggerCapture database,
      HistoryTransfer transfer,
      String who,
      BooleanSupplier isTemporary) {
    this.store = store;
    this.link = link;
    this.database = database;
    this.transfer = transfer;
    this.who = who;
    this.isTemporary = isTemporary;
  }

  /** Returns the local history and the database's as one, for reading. */
  public TriggerCapture joined() {
    return new TriggerCapture(
        new JoinedInstallation(this, database.installation()), new JoinedLog(this, database.log()));
  }

  /** Returns the local numbers. */
  public Range stored() {
    return index().stored();
  }

  /** Throws if the history is damaged. A run could not be saved then. */
  public void requireReadable() {
    index();
  }

  /** Tells whether any run was saved, even one without operations. */
  public boolean exists() {
    return !index().runs().isEmpty();
  }

  /** Tells whether there are operations that readers do not get: see the class's comment. */
  public boolean isHidden() {
    Parts known = parts();
    return known.local == null
        && known.installation != null
        && !earlierThan(known.installation).stored().isEmpty();
  }

  /** Tells whether only a former database of this address has a history. */
  public boolean isOfFormerDatabase() {
    return !exists()
        && HistoryStore.children(store.folderOf(address()).toFile()).stream()
            .anyMatch(
                each ->
                    new File(each, HistoryFolder.INDEX).exists()
                        && !each.toPath().equals(folder().path()));
  }

  public Path root() {
    return store.root();
  }

  /** Call it before each registration of a watch, since dbw may have been installed anew. */
  public void beginRun(List<String> masks) {
    folder = null; // the database may be a new one too
    parts = null;
    if (!masks.isEmpty() && isTemporary.getAsBoolean()) {
      transfer.addMasks(masks);
    }
    // In this order: a dbw that leaves saves first, and only then can another installation come.
    String installation = database.log().advance().installation();
    Index index = index();
    if (index.runOf(installation).isEmpty()
        && (isTemporary.getAsBoolean() || !index.runs().isEmpty())) {
      transfer.continueFrom(installation, new Continuation(id(), index.last()));
      if (!index.runs().isEmpty()) {
        noteRun(installation);
      }
    }
    recording = true;
  }

  /** From here on the installation tracks the schema, so the changes until now are stored. */
  private void noteRun(String installation) {
    try {
      folder().update(index -> withRun(index, installation));
    } catch (DatabaseException e) {
      throw e;
    } catch (DbwException e) {
      // A full disk need not stop a start. The save makes up for this, or reports it.
      LoggerFactory.getLogger(LocalHistory.class).debug("The run is not noted", e);
    }
  }

  private Index withRun(Index index, String installation) {
    return index.runOf(installation).isPresent() ? index : withNewRun(index, installation);
  }

  private Index withNewRun(Index index, String installation) {
    return index.withRun(
        installation, base(transfer.continuation()), transfer.tables(), link.database(), now());
  }

  /**
   * Tells whether the installation has gone back behind what is saved of it. Say a dump was taken
   * at No. 5 of a run that went on to No. 9. Once that is restored, the installation has the same
   * id and gives No. 6 again, which would count as saved.
   */
  private boolean wasRestored(Index index, Extent extent) {
    Run run = index.runOf(extent.installation()).orElse(null);
    if (run == null || index.last() == run.after()) {
      return false;
    }
    long no = index.last() - run.shift();
    if (extent.stored().last() < no) {
      return true;
    }
    Optional<Transaction> saved = transactionAt(new LocalLog(folder(), index), index.last());
    Optional<Transaction> stored = transactionAt(database.log(), no);
    return saved.isPresent() && stored.isPresent() && !saved.equals(stored);
  }

  /** Returns the transaction of an operation, unless that is deleted or cannot be read. */
  public static Optional<Transaction> transactionAt(AuditLog log, long no) {
    return log.read(new Range(no, no), false).events().stream()
        .filter(Operation.class::isInstance)
        .map(event -> ((Operation) event).transaction())
        .findFirst();
  }

  private static long base(Optional<Continuation> continuation) {
    return continuation.map(Continuation::lastNo).orElse(0L);
  }

  /** Tells whether the installation has any operation. */
  public boolean hasOperationsInDatabase() {
    return !database.log().advance().stored().isEmpty();
  }

  /** Returns the columns that any run of the present installation has masked. */
  public List<String> masks() {
    return transfer.masks();
  }

  /**
   * Saves all that the installation has stored.
   *
   * @param mask passes every table and operation, and hides what must not be written
   * @param masks the columns that it hides
   */
  public Saved save(EventFilter mask, List<String> masks) {
    folder = null;
    long[] before = {0};
    Index saved =
        folder()
            .update(
                old -> {
                  // First, so that a later change is in the next run's comparison if not in the
                  // log.
                  List<TableVersion> tables = transfer.tables();
                  Extent extent = database.log().advanceWithSchema();
                  Index index =
                      wasRestored(old, extent)
                          ? withNewRun(old, extent.installation())
                          : withRun(old, extent.installation());
                  Optional<Continuation> start = transfer.continuation();
                  before[0] = index.last();
                  return new HistoryExport(
                          folder(),
                          database,
                          extent,
                          mask,
                          masks,
                          base(start),
                          continues(start, index, extent.installation()))
                      .addTo(index, tables);
                });
    long shift = saved.runs().get(saved.runs().size() - 1).shift();
    return new Saved(new Range(before[0] + 1, saved.last()), shift, saved.stored().first());
  }

  /**
   * Lets the installation record an undo of some operations. The undo's own rows have the values
   * that were masked in those, so it inherits their masks.
   *
   * @param first the transaction of the first of them
   */
  public void expectUndo(Range numbers, Transaction first) {
    LocalLog local = parts().local;
    if (local != null && numbers.first() <= local.index().last()) {
      transfer.expectUndo(numbers.first(), first.id());
      transfer.addMasks(local.index().masksOf(numbers));
    }
  }

  void deleteThrough(long no) {
    folder().update(index -> SegmentWriter.withoutOldest(folder(), index, no));
    parts = null;
  }

  /** Deletes the histories of this address. */
  public void delete() {
    store.delete(address());
    parts = null;
  }

  /** Applies the limits of age and size to the histories of all databases. */
  public void sweep() {
    try {
      store.sweep();
    } catch (DbwException e) {
      // A command that only looks must work with a folder that it may not write to.
      LoggerFactory.getLogger(LocalHistory.class).debug("Old histories stay", e);
    }
  }

  Instant now() {
    return transfer.now();
  }

  boolean isTemporary() {
    return isTemporary.getAsBoolean();
  }

  /**
   * Asks the parts. If the last dbw leaves while this one only reads, its history is local by then.
   */
  <T> T ask(Function<Parts, T> question) {
    Parts known = parts();
    try {
      return question.apply(known);
    } catch (DatabaseException e) {
      requireLeft(e);
      return question.apply(join(null));
    }
  }

  Parts parts() {
    Parts known = parts;
    return known != null ? known : look();
  }

  /** Finds out anew whether dbw is installed. */
  private Parts look() {
    if (!recording && !transfer.isInstalled()) {
      return join(null);
    }
    try {
      // Without a local history the id does not matter yet, and asking for it numbers the backlog.
      return join(exists() ? database.log().advance().installation() : "");
    } catch (DatabaseException e) {
      requireLeft(e);
      return join(null);
    }
  }

  /** Another dbw may have come since, or have come and gone. */
  void lookAgainIfAbsent() {
    Parts known = parts;
    if (known != null
        && known.installation == null
        && (transfer.isInstalled() || !index().equals(joinedIndex))) {
      parts = null;
    }
  }

  /** Throws a failure unless it means that the last dbw has left. */
  private void requireLeft(DatabaseException failure) {
    if (failure.reason() != DatabaseException.Reason.NOT_INSTALLED
        || recording
        || transfer.isInstalled()) {
      throw failure;
    }
  }

  /** Reads the files anew, for an installation or for none. */
  Parts join(@Nullable String installation) {
    Index index = index();
    Parts joined;
    if (installation == null) {
      joined =
          new Parts(
              null,
              new LocalLog(
                  index.runs().isEmpty()
                      ? new HistoryFolder(store, store.folderOf(address()), link.database())
                      : folder(),
                  index),
              index.runs().isEmpty());
    } else if (!index.runs().isEmpty() && continues(transfer.continuation(), index, installation)) {
      boolean isNoted = index.runOf(installation).isPresent();
      joined = new Parts(installation, new LocalLog(folder(), earlierThan(installation)), isNoted);
    } else {
      joined = new Parts(installation, null, true);
    }
    joinedIndex = index;
    parts = joined;
    return joined;
  }

  /** Adds the schema changes since the last run, for this reader alone. */
  Parts withSchema(Parts known) {
    if (known.knowsSchema || known.local == null) {
      return known;
    }
    Index index = known.local.index();
    Index current = index.withRun("", index.last(), transfer.tables(), link.database(), now());
    Parts joined = new Parts(known.installation, new LocalLog(folder(), current), true);
    parts = joined;
    return joined;
  }

  private Index earlierThan(String installation) {
    Index index = index();
    return index.runOf(installation).isPresent() ? index.withLastRunEmpty() : index;
  }

  private boolean continues(Optional<Continuation> start, Index index, String installation) {
    long after = index.runOf(installation).map(Run::after).orElse(index.last());
    return start.equals(Optional.of(new Continuation(id(), after)));
  }

  /** Spares a user who has no local history the query for the database's id. */
  private Index index() {
    return Files.exists(store.folderOf(address())) ? folder().read() : Index.EMPTY;
  }

  private HistoryFolder folder() {
    HistoryFolder known = folder;
    if (known == null) {
      Path path = store.folderOf(address()).resolve(StateFiles.fileName(transfer.databaseId()));
      known = new HistoryFolder(store, path, link.database());
      folder = known;
    }
    return known;
  }

  private String id() {
    return StateFiles.fileName(who + "/" + folder().path());
  }

  private String address() {
    return link.connector().address();
  }
}
