package com.dbw;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The rows and sequences of a database at one moment, from {@link Capture#baseline}. It serves code
 * that takes its changes back and wants nothing else to remain, such as a test. Thread-safe.
 */
public interface Baseline {

  /** Returns that moment, by the database's clock. */
  Instant at();

  /** Returns how the rows differ now, through the transactions that pass a test. */
  Leftovers leftovers(Predicate<Transaction> transactions);

  /**
   * Takes those transactions' {@link #leftovers} back, all or nothing, and leaves the schema.
   *
   * @throws UndoRefusedException if the rows cannot be put back exactly
   */
  void undo(Predicate<Transaction> transactions);

  /**
   * Sets each sequence and identity back to where it stood, unless a value drawn since may still be
   * in use: by a row that is left, by an open transaction, or by a generator that hands out blocks.
   *
   * @param except names or globs of sequences to leave alone, or of the tables that draw from them
   * @return the others that have moved and stay, each with the reason as a clause
   * @throws UsageException if a name matches nothing
   */
  Map<TableName, String> windBackSequences(List<String> except);

  /**
   * Notes this baseline in the database, in place of the watcher's last one. If the process dies
   * before {@link #forget}, the history is kept, and the baseline is among a later watcher's {@link
   * Watcher#abandonedBaselines}.
   */
  void store();

  /** Deletes the note that {@link #store} has made. */
  void forget();

  /**
   * What has changed, and not been taken back.
   *
   * @param rows counts each row once, from its first state to its last
   * @param writers those who made the changes
   * @param notices the schema changes and gaps, whoever caused them
   */
  record Leftovers(Summary rows, Set<Writer> writers, List<Notice> notices) {}
}
