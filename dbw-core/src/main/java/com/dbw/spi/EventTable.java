package com.dbw.spi;

import com.dbw.DbwException;
import com.dbw.spi.AuditLog.Range;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A table that holds each {@code (source, psn)} at most once, however many copies write to it. A
 * {@code psn} is an event's sequence number within its source. Thread-safe. Any method may throw
 * {@link DatabaseException}, and may then be called again.
 */
public interface EventTable {

  /** Returns its name, for messages. */
  String name();

  /** Returns the name of the table that {@link #keep} writes to, for messages. */
  String rejectsName();

  /** Returns each source's highest {@code psn}. */
  Map<String, Long> highest();

  /** Returns what is stored of some sources within a range of {@code psn}. */
  Set<Stamp> stamps(Collection<String> sources, Range range);

  /** Returns the last {@code psn} up to which a source has every one of a range, from its first. */
  long storedThrough(String source, Range range);

  /**
   * Stores the events that are not there yet, all or none, and durably.
   *
   * @param watermarks for each source, a {@code psn} that was committed before. If its row is gone
   *     from a source of these events, the call stores nothing and throws {@link DbwException}
   * @return how many were new
   * @throws Refusal if the table cannot hold one of them, or has another event with its key
   */
  int append(List<Entry> events, Map<String, Long> watermarks);

  /**
   * Like {@link #append} for events that are all new, but able to run at the same time as another
   * such call.
   *
   * @param mayCommit is asked last, and may wait
   * @return false, with nothing stored, if the events or the table do not allow it
   */
  boolean appendConcurrently(
      List<Entry> events, Map<String, Long> watermarks, BooleanSupplier mayCommit);

  /** Returns the name of the table that holds the checkpoints, for messages. */
  String checkpointsName();

  /**
   * Returns the checkpoints, after deleting those whose watermark is no longer in the table.
   *
   * @return nothing if this role can neither use nor create their table
   */
  Optional<List<Checkpoint>> checkpoints();

  /** Durably stores a checkpoint, in place of the one with its source and filter. */
  void save(Checkpoint checkpoint);

  /** Returns the same table by another link, without connecting. */
  EventTable through(Link link);

  /**
   * Durably keeps what cannot be events. The same content is kept once. Returns how many were new.
   */
  int keep(List<Reject> rejects);

  /**
   * How far one kind of copy has come in a source.
   *
   * @param filter the same for copies that choose the same events
   * @param position every event up to here that passes the filter is stored, or was reported. The
   *     timestamp is 0 if it is not known
   * @param watermark the highest {@code psn} that the copy had stored, if any
   */
  record Checkpoint(String source, String filter, Stamp position, @Nullable Long watermark) {}

  /**
   * One event.
   *
   * @param timestamp microseconds since 1970
   * @param payload JSON in UTF-8
   * @param line its line in the input, for messages; 0 if it had none
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Entry(
      String source,
      String semantics,
      String name,
      long seq,
      long psn,
      long timestamp,
      byte @Nullable [] payload,
      long line) {}

  /**
   * An event's number and time. After a restore a number may be given out again, and only the time
   * tells the two events apart.
   */
  record Stamp(long psn, long timestamp) {}

  /** Something that is missing from the table: where, why, and its bytes. */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, never compared.
  record Reject(String position, String reason, byte[] content) {}

  /** The table will never take one of the events. The message is the reason, as a clause. */
  final class Refusal extends DbwException {
    private static final long serialVersionUID = 1L;

    public Refusal(String reason, @Nullable Throwable cause) {
      super(reason, cause);
    }
  }
}
