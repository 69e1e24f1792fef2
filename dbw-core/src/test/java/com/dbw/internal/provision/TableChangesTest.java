package com.dbw.internal.provision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.internal.names.TableInheritance;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a watch decides to do, and what it reports, when the database's tables change. */
class TableChangesTest {
  private static final Watch WATCH = new Watch("w", "a URL", "someone", null);

  private final List<WatchedTable> watched = new ArrayList<>();
  private final Map<String, Notice> stored = new HashMap<>();
  private Set<TableName> asNew = Set.of();
  private final TableChangeTracker tracker =
      new TableChangeTracker(
          new Database("shop", "test"), (key, gap) -> stored.put(key, gap) == null, () -> asNew);
  private TableList list = TableList.ALL;

  private static TableFacts table(String id, String name, Triggers triggers, String... partitions) {
    Map<String, String> names = new HashMap<>();
    List.of(partitions).forEach(partition -> names.put(partition, partition));
    return new TableFacts(
        id, new TableName("public", name), List.of(), names, triggers, null, Nature.TABLE);
  }

  private static TableFacts notOwned(String name, Triggers triggers) {
    return new TableFacts(
        name,
        new TableName("public", name),
        List.of(),
        Map.of(),
        triggers,
        "belongs to another role",
        Nature.TABLE);
  }

  private void watch(TableFacts... tables) {
    List.of(tables).forEach(table -> watched.add(CapturePlan.watchedTable(table)));
    tracker.startFrom(watched, true);
  }

  private CapturePlan plan(TableFacts... tables) {
    WatchSpec spec = new WatchSpec(WATCH, list, null, new ColumnList(List.of()), true, null);
    return new CapturePlan(
        spec,
        new Snapshot(State.SOUND, List.of(tables), Map.of(WATCH, watched)),
        TableInheritance.NONE,
        Set.of());
  }

  @Test
  void attachesWhatIsNewBrokenRenamedOrRepartitioned() {
    TableFacts same = table("1", "same", Triggers.WORKING);
    watch(
        same,
        table("2", "broken", Triggers.WORKING),
        table("3", "old", Triggers.WORKING),
        table("4", "split", Triggers.WORKING));

    CapturePlan now =
        plan(
            same,
            table("2", "broken", Triggers.BROKEN),
            table("3", "renamed", Triggers.WORKING),
            table("4", "split", Triggers.WORKING, "part"),
            table("5", "fresh", Triggers.NONE));

    assertThat(now.toAttach()).map(TableFacts::id).containsExactly("2", "3", "4", "5");
    assertThat(
            now.withUnseenGaps(
                List.of(new TableName("public", "broken"), new TableName("public", "fresh"))))
        .map(TableName::name)
        .containsExactly("broken");
  }

  @Test
  void releasesADroppedTableAlwaysAndAnUnlistedOneOnlyOnRequest() {
    TableFacts kept = table("1", "kept", Triggers.WORKING);
    TableFacts unlisted = table("2", "unlisted", Triggers.WORKING);
    watch(kept, unlisted, table("3", "dropped", Triggers.WORKING));
    list = TableList.of(List.of("kept"), "-t");

    assertThat(plan(kept, unlisted).toRelease(false)).map(WatchedTable::id).containsExactly("3");
    assertThat(plan(kept, unlisted).toRelease(true))
        .map(WatchedTable::id)
        .containsExactly("2", "3");
  }

  @Test
  void anotherRolesTableIsWatchedOnlyIfItHasTriggersAndIsAnErrorOnlyIfNamed() {
    TableFacts[] tables = {notOwned("with", Triggers.WORKING), notOwned("without", Triggers.NONE)};
    plan(tables).checkReach();
    assertThat(plan(tables).wanted()).containsOnlyKeys("with");

    list = TableList.of(List.of("with", "without"), "-t");

    assertThatThrownBy(() -> plan(tables).checkReach())
        .hasMessageContaining("public.without belongs to another role");
  }

  @Test
  void reportsEachChangeOnceAndStoresTheGaps() {
    watch(
        table("1", "old", Triggers.WORKING),
        table("2", "dropped", Triggers.WORKING),
        table("3", "again", Triggers.WORKING),
        table("4", "split", Triggers.WORKING, "part"));
    CapturePlan now =
        plan(
            table("1", "renamed", Triggers.WORKING),
            table("5", "again", Triggers.NONE),
            table("4", "split", Triggers.WORKING),
            table("6", "fresh", Triggers.NONE));

    assertThat(tracker.update(now, Set.of(), true, false))
        .map(notice -> notice.cause() + " " + notice.table().name())
        .containsExactly("TABLE_ALTERED old", "TABLE_ADDED fresh", "TABLE_REMOVED dropped");
    assertThat(stored.values())
        .map(Notice::cause)
        .containsExactlyInAnyOrder(Notice.Cause.TABLE_RECREATED, Notice.Cause.PARTITION_LOST);
    assertThat(tracker.update(now, Set.of(), true, false)).isEmpty();
  }

  @Test
  void repeatsNothingThatTheStoredSchemaChangesTell() {
    watch(
        table("1", "old", Triggers.WORKING),
        table("2", "dropped", Triggers.WORKING),
        table("3", "again", Triggers.WORKING));
    TableFacts again = table("4", "again", Triggers.NONE);
    TableFacts fresh = table("5", "fresh", Triggers.NONE);
    asNew = Set.of(again.name(), fresh.name());
    CapturePlan now =
        plan(
            table("1", "renamed", Triggers.WORKING),
            again,
            fresh,
            table("6", "joined", Triggers.NONE));

    assertThat(tracker.update(now, Set.of(), true, true))
        .map(notice -> notice.cause() + " " + notice.table().name())
        .containsExactly("TABLE_ADDED joined");
    assertThat(stored).isEmpty();
  }

  @Test
  void aTableMadeAnewGetsItsGapOnlyOnceItHasTriggers() {
    watch(table("1", "t", Triggers.WORKING));
    CapturePlan now = plan(table("2", "t", Triggers.NONE));

    assertThat(tracker.update(now, Set.of("2"), true, false)).isEmpty();
    assertThat(stored).isEmpty();

    tracker.update(now, Set.of(), true, false);
    assertThat(stored).containsOnlyKeys("2");
  }
}
