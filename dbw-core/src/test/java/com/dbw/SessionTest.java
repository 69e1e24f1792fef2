package com.dbw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.session.ConnectedSources;
import com.dbw.internal.session.ConnectedTarget;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.SourceRecording;
import com.dbw.internal.source.TableScope;
import com.dbw.spi.AuditSource;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A session's decisions, on sources that only note what is asked of them. */
class SessionTest {
  private static final Database SHOP = new Database("shop", "test");
  private static final Duration INTERVAL = Duration.ofMillis(1);

  private final List<String> calls = new ArrayList<>();
  private final List<Notice> notices = new ArrayList<>();
  private final ConnectedSources sources = new ConnectedSources();

  @Test
  void everySourceIsCheckedBeforeTheFirstStarts() {
    add(new Fake("film"));
    add(new Fake("rental"));

    session().start();

    assertThat(calls)
        .containsExactly(
            "plan film",
            "plan rental",
            "rights film",
            "rights rental",
            "start film",
            "start rental");
  }

  @Test
  void aMisspeltTableStopsTheStartAndNamesTheNearest() {
    add(new Fake("film"));

    assertThatThrownBy(session("flim")::start)
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("Did you mean 'film'");
    assertThat(calls).noneMatch(call -> call.startsWith("start"));
  }

  @Test
  void aNameThatTheCachedPlanLacksIsLookedUpAgain() {
    add(
        new Fake("film") {
          @Override
          public List<TableName> plan(boolean mayUseCache) {
            return mayUseCache ? List.of() : super.plan(false);
          }
        });

    session("film").start();

    assertThat(calls).contains("start film");
  }

  @Test
  void aNameMayBeThatOfATableInADatabaseThatIsDown() {
    add(new Fake("film"));
    addDown(new Fake("invoice"));
    Session session = session("invoice");

    session.follow(new Selection.Nothing(), INTERVAL);

    assertThat(calls).doesNotContain("plan invoice", "start invoice").contains("read invoice");
    assertThat(notices).extracting(Notice::cause).containsExactly(Notice.Cause.RETRYING);
    assertThat(session.sources()).hasSize(1);
    assertThatThrownBy(session::requireAllReachable).hasMessage("It is down.");
  }

  @Test
  void aFeedThatEndsLeavesOutADatabaseThatIsDown() {
    add(new Fake("film"));
    addDown(new Fake("invoice"));

    session().read(new Selection.Nothing());

    assertThat(calls).contains("read film").doesNotContain("read invoice");
  }

  @Test
  void whatNeedsAHistoryIsRefusedWithTheSourcesRemedy() {
    add(new Fake("film"));
    Session session = session();

    assertThat(session.isNumbered()).isFalse();
    assertThatThrownBy(() -> session.read(new Selection.Latest(3)))
        .hasMessage("A selection needs a history, and film has none.");
    assertThatThrownBy(session::requireUndo).hasMessageEndingWith("film has none.");
    assertThatThrownBy(session::capture).hasMessageEndingWith("film has none.");
    assertThatThrownBy(session::scripts).hasMessageEndingWith("film has none.");
    assertThat(calls).isEmpty();
  }

  @Test
  void undoTakesOneTarget() {
    add(new Fake("film"));
    add(new Fake("rental"));

    assertThatThrownBy(session()::requireUndo).hasMessageContaining("one database at a time");
  }

  @Test
  void aSourceThatFailsToCloseDoesNotKeepTheOthersOpen() {
    add(
        new Fake("film") {
          @Override
          public void close() {
            throw new DbwException("Stuck.");
          }
        });
    add(new Fake("rental"));

    assertThatThrownBy(session()::close).hasMessage("Stuck.");
    assertThat(calls).containsExactly("close rental");
  }

  private void add(ChangeSource source) {
    sources.add(new ConnectedTarget(Target.ofUrl("test:"), SHOP, List.of(source), null));
  }

  private void addDown(ChangeSource source) {
    DatabaseException outage =
        new DatabaseException(DatabaseException.Reason.UNAVAILABLE, "It is down.", null);
    sources.add(new ConnectedTarget(Target.ofUrl("test:"), SHOP, List.of(source), outage));
  }

  private Session session(String... tables) {
    TableScope scope = new TableScope(TableList.of(List.of(tables), "-t"));
    return new Session(
        sources,
        new SourceOptions(
            View.ALL, ColumnList.NONE, scope, notices::add, null, null, false, null, false));
  }

  /** A source of one table, with no changes and no capabilities. */
  private class Fake implements ChangeSource {
    private final String table;

    Fake(String table) {
      this.table = table;
    }

    @Override
    public Database database() {
      return SHOP;
    }

    @Override
    public String subject() {
      return table;
    }

    @Override
    public List<TableName> tables() {
      return List.of(new TableName("public", table));
    }

    @Override
    public List<TableName> plan(boolean mayUseCache) {
      calls.add("plan " + table);
      return tables();
    }

    @Override
    public void checkRights() {
      calls.add("rights " + table);
    }

    @Override
    public void start(boolean waitForLocks) {
      calls.add("start " + table);
    }

    @Override
    public Pipeline.Input read(boolean live) {
      calls.add("read " + table);
      return new Pipeline.Input(
          wait -> new AuditSource.Batch(List.of(), AuditSource.State.ENDED, 0),
          new EventFilter(View.ALL, this::covers));
    }

    @Override
    public SourceRecording record() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean covers(Table other) {
      return tables().contains(other.name());
    }

    @Override
    public KnownColumns columns() {
      return new KnownColumns(Map.of());
    }

    @Override
    public Optional<String> whyNoHistory() {
      return Optional.of(table + " has none.");
    }

    @Override
    public void close() {
      calls.add("close " + table);
    }
  }
}
