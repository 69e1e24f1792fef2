package com.dbw.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.TableDefinition.Part;
import com.dbw.TableName;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TableComparisonTest {
  private static final ColumnDefinition ID = new ColumnDefinition(1, "id", "integer", true, "");
  private static final ColumnDefinition NOTE = new ColumnDefinition(2, "note", "text", false, "");
  private static final Part KEY = new Part("10", "orders_pkey", "PRIMARY KEY (id)", false);
  private static final TableDefinition ORDERS = orders(ID, NOTE);

  @Test
  void aNewTableShowsItsColumnsAndConstraints() {
    assertSays(
        new SchemaChange(null, ORDERS),
        Cause.TABLE_CREATED,
        "created table (id integer not null, note text); constraint orders_pkey PRIMARY KEY (id)");
  }

  @Test
  void columnsAreFollowedByTheirIds() {
    ColumnDefinition vip = new ColumnDefinition(3, "vip", "boolean", false, "default false");
    assertSays(
        new SchemaChange(ORDERS, orders(ID, NOTE, vip)),
        Cause.COLUMNS_CHANGED,
        "added column vip boolean, default false");
    assertSays(
        new SchemaChange(ORDERS, orders(ID, new ColumnDefinition(2, "remark", "text", false, ""))),
        Cause.COLUMNS_CHANGED,
        "renamed column note to remark");
    assertSays(
        new SchemaChange(ORDERS, orders(ID, new ColumnDefinition(3, "note", "text", false, ""))),
        Cause.COLUMNS_CHANGED,
        "dropped column note; added column note text");
  }

  @Test
  void aConversionOutweighsOtherChangesAndNeedsNoNewType() {
    assertSays(
        new SchemaChange(ORDERS, orders(ID, new ColumnDefinition(2, "note", "jsonb", true, ""))),
        Cause.COLUMN_CONVERTED,
        "converted column note from text to jsonb; column note is now not null");
    assertSays(
        new SchemaChange(ORDERS, ORDERS, Set.of("id")),
        Cause.COLUMN_CONVERTED,
        "converted the values of column id integer");
  }

  @Test
  void anotherLengthIsAConversionOnlyIfTheValuesWereWrittenAnew() {
    TableDefinition narrow = orders(new ColumnDefinition(1, "code", "varchar(5)", true, ""));
    TableDefinition wide = orders(new ColumnDefinition(1, "code", "varchar(9)", true, ""));
    assertSays(
        new SchemaChange(narrow, wide),
        Cause.DEFINITION_CHANGED,
        "changed column code from varchar(5) to varchar(9)");
    assertSays(
        new SchemaChange(wide, narrow, Set.of("code")),
        Cause.COLUMN_CONVERTED,
        "converted column code from varchar(9) to varchar(5)");
  }

  @Test
  void defaultsConstraintsAndIndexesLeaveRowsRestorable() {
    TableDefinition after =
        new TableDefinition(
            "1",
            ORDERS.name(),
            null,
            List.of(ID, new ColumnDefinition(2, "note", "text", false, "default CASE\n  END")),
            List.of(new Part("10", "pk", "PRIMARY KEY (id)", false)),
            List.of(new Part("11", "by_note", "(note)", false)));
    Notice notice =
        assertSays(
            new SchemaChange(ORDERS, after),
            Cause.DEFINITION_CHANGED,
            "column note now has default CASE END (had no default); renamed constraint orders_pkey"
                + " to pk; added index by_note (note)");
    assertThat(notice.cause().outdatesRows()).isFalse();
  }

  @Test
  void aConstraintChangesOnlyIfBothItsIdAndItsTextDo() {
    assertThat(notice(new SchemaChange(ORDERS, withKey("12", "PRIMARY KEY (id)")))).isEmpty();
    assertThat(notice(new SchemaChange(ORDERS, withKey("10", "PRIMARY KEY (no)")))).isEmpty();
    assertSays(
        new SchemaChange(ORDERS, withKey("12", "PRIMARY KEY (note)")),
        Cause.DEFINITION_CHANGED,
        "changed constraint orders_pkey to PRIMARY KEY (note)");
  }

  @Test
  void whatOneSideDoesNotKnowIsNotCompared() {
    assertThat(notice(new SchemaChange(ORDERS, TableDefinition.of(ORDERS.table())))).isEmpty();
    List<ColumnDefinition> unnumbered =
        List.of(new ColumnDefinition(0, "note", "text", null, null));
    assertSays(
        new SchemaChange(
            ORDERS, new TableDefinition("1", ORDERS.name(), null, unnumbered, null, null)),
        Cause.COLUMNS_CHANGED,
        "dropped column id");
  }

  @Test
  void tablesArePairedByIdBeforeName() {
    assertThat(
            messages(
                View.ALL,
                List.of(table("1", "a"), table("2", "b"), table("3", "c")),
                List.of(table("1", "old_a"), table("4", "a"), table("5", "b"))))
        .containsExactly(
            "c: dropped table",
            "old_a: renamed from a",
            "a: created table (id integer not null)",
            "b: dropped, and now created again");
  }

  @Test
  void manyTablesThatAreDroppedOrMadeAnewShareANotice() {
    List<TableDefinition> before = new ArrayList<>();
    List<TableDefinition> after = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d")) {
      before.add(table(name + 1, name));
      after.add(table(name + 2, name));
    }
    assertThat(messages(View.ALL, before, List.of()))
        .containsExactly("4 tables dropped: a, b, c, d");
    before.add(ORDERS);
    after.add(table("2", "orders"));
    assertThat(messages(View.ALL, before, after))
        .containsExactly(
            "4 tables dropped, and now created again as they were: a, b, c, d",
            "orders: dropped, and now created again; dropped column note; dropped constraint"
                + " orders_pkey");
  }

  @Test
  void aMaskHidesTheExpressionsOfItsTableOnly() {
    TableDefinition after =
        new TableDefinition(
            "1",
            ORDERS.name(),
            null,
            List.of(ID, new ColumnDefinition(2, "note", "text", false, "default 'secret'")),
            List.of(KEY, new Part("11", "known", "CHECK (note <> 'secret')", true)),
            List.of());
    List<Notice> masked = shown(View.ALL.withMasked("note"), List.of(ORDERS), List.of(after));
    assertThat(masked.get(0).message())
        .isEqualTo(
            "orders: column note now has default *** (had no default); added constraint known ***");
    assertThat(String.valueOf(masked.get(0).change())).doesNotContain("secret");
    assertThat(messages(View.ALL.withMasked("users.note"), List.of(ORDERS), List.of(after)).get(0))
        .contains("default 'secret'");
  }

  private static Notice assertSays(SchemaChange change, Cause cause, String clauses) {
    Notice notice = notice(change).orElseThrow();
    assertThat(notice.message()).isEqualTo("orders: " + clauses);
    assertThat(notice.cause()).isEqualTo(cause);
    assertThat(notice.kind()).isEqualTo(Notice.Kind.SCHEMA);
    return notice;
  }

  private static Optional<Notice> notice(SchemaChange change) {
    return change.notice(new Database("d", "t"), Instant.EPOCH);
  }

  private static List<String> messages(
      View view, List<TableDefinition> before, List<TableDefinition> after) {
    return shown(view, before, after).stream().map(Notice::message).toList();
  }

  private static List<Notice> shown(
      View view, List<TableDefinition> before, List<TableDefinition> after) {
    List<Event> events = new ArrayList<>();
    SchemaChange.between(before, after).forEach(change -> notice(change).ifPresent(events::add));
    return new EventFilter(view, table -> true)
        .apply(events).stream().map(Notice.class::cast).toList();
  }

  private static TableDefinition orders(ColumnDefinition... columns) {
    return new TableDefinition(
        "1", new TableName(null, "orders"), null, List.of(columns), List.of(KEY), List.of());
  }

  private static TableDefinition withKey(String id, String definition) {
    Part key = new Part(id, KEY.name(), definition, false);
    return new TableDefinition("1", ORDERS.name(), null, ORDERS.columns(), List.of(key), List.of());
  }

  private static TableDefinition table(String id, String name) {
    return new TableDefinition(
        id, new TableName(null, name), null, List.of(ID), List.of(), List.of());
  }
}
