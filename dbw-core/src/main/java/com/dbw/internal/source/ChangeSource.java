package com.dbw.internal.source;

import com.dbw.History;
import com.dbw.Scripts;
import com.dbw.Source;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.pipeline.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The lifecycle that every source has, in the order of the calls: {@link #plan}, {@link #start},
 * {@link #read} or {@link #record}, and {@link #close}. A source whose database was down is not
 * planned or started; if it is read live, it starts itself when the database comes up.
 */
public interface ChangeSource extends Source, AutoCloseable {

  /**
   * Finds out what a start has to do, and changes nothing.
   *
   * @param mayUseCache whether the last run's plan may be reused, if nothing has changed since
   * @return the names against which a user's list of tables is checked
   */
  List<TableName> plan(boolean mayUseCache);

  /** Throws if a named table cannot be watched. All sources are asked before the first starts. */
  default void checkRights() {}

  /**
   * Returns once changes are captured.
   *
   * @param waitForLocks whether a table that another session holds is waited for, or left for later
   */
  void start(boolean waitForLocks);

  /** Makes a start that is under way give up soon. May be called from any thread. */
  default void cancelStart() {}

  /**
   * Returns the changes since the start, for a pipeline.
   *
   * @param live whether it goes on, or ends with what has committed by now
   */
  Pipeline.Input read(boolean live);

  /** Starts keeping the changes from now on, so that they can be read many times. */
  SourceRecording record();

  @Override
  void close();

  // What the names that a user typed are checked against, once the source is planned.

  /** Tells whether a table's operations belong to this source. */
  boolean covers(Table table);

  /** Returns the columns that a mask could mean. */
  KnownColumns columns();

  /** Returns the other columns of the database too, where a config's mask may mean those. */
  default KnownColumns columnsOfDatabase() {
    return columns();
  }

  /** Warns of ignored or filtered columns that no source has, unless its start does that. */
  default void warnOfUnknownColumns(Supplier<KnownColumns> ofAllSources) {}

  // Capabilities.

  /** Returns the {@link #history}, with the methods that only a session calls. */
  default Optional<SourceHistory> storedHistory() {
    return Optional.empty();
  }

  @Override
  default Optional<History> history() {
    return storedHistory().map(History.class::cast);
  }

  /**
   * Ends a sentence such as "A copy needs a history, and …" with the remedy. It is empty if this
   * source has a history, or if another source of its target has.
   */
  default Optional<String> whyNoHistory() {
    return Optional.empty();
  }

  /** Returns the outputs that write its changes as SQL, if they are changes of tables. */
  default Optional<Scripts> scripts() {
    return Optional.empty();
  }
}
