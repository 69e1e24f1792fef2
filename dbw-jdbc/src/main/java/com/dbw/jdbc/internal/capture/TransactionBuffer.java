package com.dbw.jdbc.internal.capture;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events of a connection's open transaction, until it is known what became of them. */
final class TransactionBuffer {
  private final Vendor vendor;
  private final EventDispatcher dispatch;
  private final GapNotices gaps;
  private final List<Mark> savepoints = new ArrayList<>();
  private List<Event> events = new ArrayList<>();
  private @Nullable Object sign;

  /** A savepoint, by its name or by the driver's object. */
  private record Mark(Object id, int size) {}

  TransactionBuffer(Vendor vendor, EventDispatcher dispatch, GapNotices gaps) {
    this.vendor = vendor;
    this.dispatch = dispatch;
    this.gaps = gaps;
  }

  int size() {
    return events.size();
  }

  void add(List<Operation> operations) throws SQLException {
    events.addAll(operations);
    if (sign == null && !operations.isEmpty()) {
      sign = vendor.transactionSign();
    }
  }

  /** A loop of statements that cannot be followed yields one notice. */
  void add(Notice notice) {
    if (events.isEmpty()
        || !(events.get(events.size() - 1) instanceof Notice last
            && last.message().equals(notice.message()))) {
      events.add(notice);
    }
  }

  void savepoint(Object id) {
    savepoints.add(new Mark(id, events.size()));
  }

  void release(Object id) {
    int at = indexOf(id);
    if (at >= 0) {
      savepoints.subList(at, savepoints.size()).clear();
    }
  }

  void rollBackTo(Object id) {
    int at = indexOf(id);
    if (at < 0) {
      lose("it was rolled back to a savepoint that the proxy did not see");
      return;
    }
    events.subList(savepoints.get(at).size, events.size()).clear();
    savepoints.subList(at + 1, savepoints.size()).clear();
    sign = events.stream().anyMatch(Operation.class::isInstance) ? sign : null;
  }

  /** Runs a call that commits, and passes the events on if it did. */
  @Nullable Object commit(DriverCall call) throws SQLException {
    if (events.isEmpty()) {
      Object result = call.run();
      discard();
      return result;
    }
    boolean isDoomed = vendor.isDoomed();
    List<Event> committed = List.of();
    EventDispatcher.Turn turn = dispatch.enter();
    try {
      Object result = call.run();
      committed = isDoomed ? committed : events;
      discard();
      return result;
    } catch (SQLException e) {
      if (isDisconnection(e)) {
        lose("the connection was lost during its commit");
      }
      discardIfEnded();
      throw e;
    } finally {
      dispatch.leave(turn, committed);
    }
  }

  /** Runs DDL on a database where that commits, even if it then fails. */
  @Nullable Object mayCommit(DriverCall call) throws SQLException {
    EventDispatcher.Turn turn = dispatch.enter();
    try {
      return call.run();
    } finally {
      List<Event> committed = List.of();
      if (currentSign() == null) {
        committed = events;
        discard();
      }
      dispatch.leave(turn, committed);
    }
  }

  /** Tells whether the transaction that made the changes is over, as some failures have it. */
  boolean hasEnded() {
    return sign != null && !sign.equals(currentSign());
  }

  void discardIfEnded() {
    if (hasEnded()) {
      discard();
    }
  }

  /** Asks the database, where the transaction may have been ended behind the proxy's back. */
  void loseIfReplaced() throws SQLException {
    for (Event event : events) {
      if (event instanceof Operation first) {
        if (!vendor.isOpen(first.transaction())) {
          lose("it was ended on the driver's own connection");
        }
        return;
      }
    }
  }

  /** Gives up the events, and says so. */
  void lose(String reason) {
    if (!events.isEmpty()) {
      dispatch.announce(gaps.transaction(reason));
    }
    discard();
  }

  void discard() {
    events = new ArrayList<>();
    savepoints.clear();
    sign = null;
  }

  private @Nullable Object currentSign() {
    try {
      return vendor.transactionSign();
    } catch (SQLException e) {
      // Without a connection there is no telling, and nothing more can be committed.
      return e;
    }
  }

  private int indexOf(Object id) {
    int at = savepoints.size() - 1;
    while (at >= 0 && !savepoints.get(at).id.equals(id)) {
      at--;
    }
    return at;
  }

  private static boolean isDisconnection(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.startsWith("08")
        || state.startsWith("57P")
        || e instanceof SQLNonTransientConnectionException;
  }
}
