package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.ChangeQueue.Entry;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds each transaction's changes until its commit record is read, since the WAL interleaves
 * transactions. A record names only its own subtransaction, so each of those has a queue, and the
 * commit record says which to merge.
 */
final class ReorderBuffer implements AutoCloseable {
  private final ChangeQueue.Room room = new ChangeQueue.Room();
  private final Map<Integer, ChangeQueue> open = new HashMap<>();

  /** The earlier changes of each transaction's subtransactions, once the WAL has named those. */
  private final Map<Integer, ChangeQueue> assigned = new HashMap<>();

  /** Notes that a transaction has written something, if only a part of a large value. */
  ChangeQueue queue(long lsn, int xid) {
    ChangeQueue queue = open.get(xid);
    if (queue == null) {
      queue = new ChangeQueue(lsn, room);
      open.put(xid, queue);
    }
    return queue;
  }

  void add(long lsn, int xid, Change change) {
    queue(lsn, xid).add(lsn, xid, change);
  }

  /**
   * Merges the queues of some subtransactions. The server names them to their transaction after
   * each 64, so that a loop with a million savepoints does not leave a million queues.
   */
  void assign(int xid, int[] subtransactions) {
    List<ChangeQueue> queues = new ArrayList<>();
    remove(subtransactions, queues);
    if (!queues.isEmpty()) {
      long start = queues.stream().mapToLong(ChangeQueue::start).min().orElseThrow();
      ChangeQueue all = assigned.computeIfAbsent(xid, any -> new ChangeQueue(start, room));
      try (Merge merge = new Merge(queues)) {
        for (Entry entry = merge.poll(); entry != null; entry = merge.poll()) {
          all.add(entry.lsn(), entry.xid(), entry.change());
        }
      }
    }
  }

  /**
   * Ends a transaction, and returns its changes. They may include those of subtransactions that
   * were rolled back.
   */
  List<ChangeQueue> remove(CommitRecord end) {
    List<ChangeQueue> queues = new ArrayList<>(1);
    addIfAny(open.remove(end.xid()), queues);
    addIfAny(assigned.remove(end.xid()), queues);
    remove(end.subtransactions(), queues);
    return queues;
  }

  /** Drops the transactions that a crash has ended without a record. */
  void removeBefore(int oldestRunning) {
    for (Map<Integer, ChangeQueue> queues : List.of(open, assigned)) {
      for (int xid : List.copyOf(queues.keySet())) {
        if (XidSet.precedes(xid, oldestRunning)) {
          Objects.requireNonNull(queues.remove(xid)).close();
        }
      }
    }
  }

  /** Returns the position at which the oldest open transaction began, or the greatest of all. */
  long start() {
    return all().mapToLong(ChangeQueue::start).min().orElse(Long.MAX_VALUE);
  }

  @Override
  public void close() {
    all().forEach(ChangeQueue::close);
    open.clear();
    assigned.clear();
  }

  private Stream<ChangeQueue> all() {
    return Stream.concat(open.values().stream(), assigned.values().stream());
  }

  private void remove(int[] xids, List<ChangeQueue> removed) {
    for (int xid : xids) {
      addIfAny(open.remove(xid), removed);
    }
  }

  private static void addIfAny(@Nullable ChangeQueue queue, List<ChangeQueue> queues) {
    if (queue != null) {
      queues.add(queue);
    }
  }

  /** The changes of one or more queues, in the order of the WAL. */
  static final class Merge implements AutoCloseable {
    private final List<ChangeQueue> queues;

    /** Null for a single queue, which is the usual case. */
    private final @Nullable PriorityQueue<Head> heads;

    private record Head(Entry entry, ChangeQueue rest) {}

    Merge(List<ChangeQueue> queues) {
      this.queues = queues;
      this.heads =
          queues.size() < 2
              ? null
              : new PriorityQueue<>(Comparator.comparingLong(head -> head.entry.lsn()));
      if (heads != null) {
        for (ChangeQueue queue : queues) {
          advance(queue, heads);
        }
      }
    }

    /** Takes out the oldest change; null if there is none. */
    @Nullable Entry poll() {
      if (heads == null) {
        return queues.get(0).poll();
      }
      Head head = heads.poll();
      if (head == null) {
        return null;
      }
      advance(head.rest, heads);
      return head.entry;
    }

    @Override
    public void close() {
      for (int i = 0; i < queues.size(); i++) {
        queues.get(i).close();
      }
    }

    private static void advance(ChangeQueue queue, PriorityQueue<Head> heads) {
      Entry entry = queue.poll();
      if (entry != null) {
        heads.add(new Head(entry, queue));
      }
    }
  }
}
