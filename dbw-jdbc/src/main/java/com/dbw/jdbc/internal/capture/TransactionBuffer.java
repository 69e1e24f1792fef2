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

/** Holds the events of a connection's open transaction until it commits or rolls back. */
final class TransactionBuffer {
  private final Vendor vendor;
  private final EventDispatcher dispatcher;
  private final GapNotices gaps;
  private final List<SavepointMark> savepoints = new ArrayList<>();
  private List<Event> events = new ArrayList<>();

  /** The {@link Vendor#transactionToken} of the transaction that made the buffered changes. */
  private @Nullable Object token;

  /** A savepoint, by its name or by the driver's object. */
  private record SavepointMark(Object id, int size) {}

  TransactionBuffer(Vendor vendor, EventDispatcher dispatcher, GapNotices gaps) {
    this.vendor = vendor;
    this.dispatcher = dispatcher;
    this.gaps = gaps;
  }

  int size() {
    return events.size();
  }

  void add(List<Operation> operations) throws SQLException {
    events.addAll(operations);
    if (token == null && !operations.isEmpty()) {
      token = vendor.transactionToken();
    }
  }

  /** A loop of statements that cannot be captured yields one notice. */
  void add(Notice notice) {
    if (events.isEmpty()
        || !(events.get(events.size() - 1) instanceof Notice last
            && last.message().equals(notice.message()))) {
      events.add(notice);
    }
  }

  void savepoint(Object id) {
    savepoints.add(new SavepointMark(id, events.size()));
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
      discardWithNotice("it was rolled back to a savepoint that the proxy did not see");
      return;
    }
    events.subList(savepoints.get(at).size, events.size()).clear();
    savepoints.subList(at + 1, savepoints.size()).clear();
    token = events.stream().anyMatch(Operation.class::isInstance) ? token : null;
  }

  /** Runs a call that commits, and passes the events on if it did. */
  @Nullable Object commit(DriverCall call) throws SQLException {
    if (events.isEmpty()) {
      Object result = call.run();
      discard();
      return result;
    }
    boolean isAborted = vendor.isAborted();
    List<Event> committed = List.of();
    EventDispatcher.Slot slot = dispatcher.reserve();
    try {
      Object result = call.run();
      committed = isAborted ? committed : events;
      discard();
      return result;
    } catch (SQLException e) {
      if (isDisconnection(e)) {
        discardWithNotice("the connection was lost during its commit");
      }
      discardIfEnded();
      throw e;
    } finally {
      dispatcher.complete(slot, committed);
    }
  }

  /** Runs DDL on a database where that commits, even if it then fails. */
  @Nullable Object mayCommit(DriverCall call) throws SQLException {
    EventDispatcher.Slot slot = dispatcher.reserve();
    try {
      return call.run();
    } finally {
      List<Event> committed = List.of();
      if (currentToken() == null) {
        committed = events;
        discard();
      }
      dispatcher.complete(slot, committed);
    }
  }

  /**
   * Tells whether the buffered changes' transaction is over. A deadlock on H2, for one, ends it.
   */
  boolean hasEnded() {
    return token != null && !token.equals(currentToken());
  }

  void discardIfEnded() {
    if (hasEnded()) {
      discard();
    }
  }

  /** Asks the database, where the transaction may have been ended behind the proxy's back. */
  void discardIfReplaced() throws SQLException {
    for (Event event : events) {
      if (event instanceof Operation first) {
        if (!vendor.isOpen(first.transaction())) {
          discardWithNotice("it was ended on the driver's own connection");
        }
        return;
      }
    }
  }

  /** Discards the events with a notice, since they may or may not have been committed. */
  void discardWithNotice(String reason) {
    if (!events.isEmpty()) {
      dispatcher.announce(gaps.transaction(reason));
    }
    discard();
  }

  void discard() {
    events = new ArrayList<>();
    savepoints.clear();
    token = null;
  }

  private @Nullable Object currentToken() {
    try {
      return vendor.transactionToken();
    } catch (SQLException e) {
      // The connection is lost. The exception equals no token, so the transaction counts as ended.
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
