package com.dbw.internal.source.trigger;

import com.dbw.Baseline;
import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.Undo;
import com.dbw.feed.View;
import com.dbw.internal.connection.ApplicationConnections;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.RecordedRange;
import com.dbw.internal.names.TableInheritance;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.pipeline.TransactionDelimiter;
import com.dbw.internal.source.ChangeCollector;
import com.dbw.internal.source.ChangeCollector.Collected;
import com.dbw.internal.undo.CatalogCache;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.OpenWrite;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Collects the operations of a trigger source. */
final class HistoryCollector implements ChangeCollector {
  private final TriggerSource source;
  private final SharedHistory history;
  private final ApplicationConnections application;
  private final CatalogCache catalog;

  /**
   * Of tables that came or went. Each is found once, by whichever capture looks first, but belongs
   * to all that are under way.
   */
  private final List<Notice> tableNotices = new ArrayList<>();

  HistoryCollector(SharedHistory history) {
    this.history = history;
    this.source = history.reader();
    this.application = new ApplicationConnections(source.link().connector(), history.log());
    this.catalog = new CatalogCache(source.capture(), source.link(), true);
    source.provisioner().followHierarchy(); // for Changes.table
  }

  @Override
  public Start now() {
    return call(connection -> new Start(history.now(this::keep, catalog), tableNotices.size()));
  }

  @Override
  public Collected since(Start start, List<Connection> uncommitted) {
    return call(connection -> read(start, uncommitted));
  }

  @Override
  public Baseline baseline(Start start) {
    return call(connection -> HistoryBaseline.at(start.position(), this));
  }

  @Override
  public List<Baseline> abandonedBaselines() {
    return call(connection -> HistoryBaseline.abandoned(this));
  }

  SharedHistory history() {
    return history;
  }

  CatalogCache catalog() {
    return catalog;
  }

  /** Returns what is stored now, after a look for new tables. */
  Extent refresh(Position start, List<Notice> notices) {
    RecordedRange found = history.since(start, catalog);
    found.notices().forEach(this::keep);
    notices.addAll(found.notices());
    return found.extent();
  }

  @Override
  public Collected select(Selection selection) {
    return call(
        connection -> {
          Events events = new Events();
          Pipeline.drain(history.wholeRows(selection), events);
          return events.collected(Long.MAX_VALUE, List.of());
        });
  }

  /** Tries once more, since the connection may have been lost while the user's code ran. */
  <T> T call(Link.Work<T> work) {
    requireOpen();
    return RetryPolicy.reconnecting(Duration.ZERO, lost -> {}, () -> source.link().call(work));
  }

  void run(Runnable work) {
    call(
        connection -> {
          work.run();
          return true;
        });
  }

  private Collected read(Start start, List<Connection> uncommitted) {
    // Asked first, so that a transaction which commits meanwhile is in one answer or the other.
    List<OpenWrite> unread = new ArrayList<>(openWrites());
    RecordedRange found = history.since(start.position(), catalog);
    found.notices().forEach(this::keep);
    List<Notice> meanwhile =
        List.copyOf(tableNotices.subList(start.notices(), tableNotices.size()));
    RecordedRange recorded =
        new RecordedRange(found.history(), start.position(), found.extent(), meanwhile);
    EventFilter filter = history.filter(View::whole);
    Events events = new Events();
    Pipeline.drain(new Pipeline.Input(recorded.open(), filter), events);
    long lastCommitted = recorded.extent().stored().last();
    long last = lastCommitted;
    for (Connection connection : uncommitted) {
      List<Event> open = uncommitted(connection, last, unread);
      last += open.size();
      filter.apply(open).forEach(new TransactionDelimiter(events)::deliver);
    }
    if (!uncommitted.isEmpty()) {
      // A transaction that was open at the start has earlier changes, committed by now or not.
      events.operations.removeIf(operation -> operation.at().isBefore(start.position().at()));
    }
    return events.collected(lastCommitted, unread);
  }

  private List<OpenWrite> openWrites() {
    try {
      return history.log().openWrites();
    } catch (DatabaseException e) {
      if (e.reason() != DatabaseException.Reason.NOT_INSTALLED) {
        throw e;
      }
      return List.of(); // the read that follows installs dbw's objects again, and reports a gap
    }
  }

  /** Reads a connection's uncommitted changes, and takes its session off the unread ones. */
  private List<Event> uncommitted(Connection connection, long after, List<OpenWrite> unread) {
    try {
      if (connection.isClosed()) {
        return List.of();
      }
      List<Event> events = history.log().uncommitted(connection, after, source.view().showsQuery());
      if (!unread.isEmpty()) {
        String session = sessionOf(connection);
        unread.removeIf(write -> session.equals(write.transaction().session()));
      }
      return events;
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  private void keep(Notice notice) {
    if (notice.kind() == Notice.Kind.STATUS) {
      source.notifier().listener().accept(notice);
    } else {
      tableNotices.add(notice);
    }
  }

  @Override
  public TableKeys keys(TableName table) {
    return call(connection -> source.keys(table));
  }

  @Override
  public TableInheritance inheritance() {
    return source.provisioner().inheritance();
  }

  @Override
  public EventFilter columnFilter() {
    return new EventFilter(
        source.view().unfiltered(), source.columnRules(), table -> true, operation -> true);
  }

  @Override
  public Undo undo(List<Event> events, Predicate<Table> tables) {
    requireOpen();
    return history
        .undoer(tables, catalog)
        .prepare(output -> events.forEach(new TransactionDelimiter(output)::deliver));
  }

  @Override
  public String sessionOf(Connection connection) {
    try {
      return history.log().sessionOf(connection);
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  @Override
  public ApplicationConnections application() {
    requireOpen();
    return application;
  }

  @Override
  public String address() {
    return source.link().connector().address();
  }

  @Override
  public void requireOpen() {
    if (source.isClosed()) {
      throw new DbwException("This watcher is closed. Open another.");
    }
  }

  private static DbwException unusable(SQLException error) {
    return new DbwException(
        "Cannot read through the given connection. It must be open, in no failed transaction, and"
            + " have the watcher's rights: "
            + error.getMessage(),
        error);
  }

  private final class Events implements Output {
    private final List<Operation> operations = new ArrayList<>();
    private final List<Notice> notices = new ArrayList<>();

    @Override
    public void operation(Operation operation) {
      operations.add(operation);
    }

    @Override
    public void notice(Notice notice) {
      notices.add(notice);
    }

    Collected collected(long lastCommitted, List<OpenWrite> unread) {
      return new Collected(source.tables(), operations, notices, lastCommitted, unread);
    }
  }
}
