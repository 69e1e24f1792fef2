package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code dbw wal}, on a server at the default level that nothing watches. */
class WalCommandIT {
  @AutoClose
  private static final TestServer SERVER = TestServer.start(Map.of("wal_level", "replica"));

  @AutoClose private final TestDatabase db = SERVER.createDatabase();
  @TempDir private Path dir;
  private String segment;
  private long first;

  /** The rows, and the manuals out of line, are older than the checkpoint. */
  @BeforeEach
  void shop() {
    db.execute(
        """
        create table product (id int primary key, name text, price numeric(8, 2), manual text, secret text);
        alter table product alter manual set storage external;
        create table line (id int generated always as identity primary key,
          product int references product on delete cascade, qty int, twice int generated always as (2 * qty) stored);
        create table note (said text, at point);
        insert into product select n, 'Mug ' || n, n, repeat('m', 9000 * (n % 2)), 'hush' from generate_series(1, 200) n;
        insert into line (product, qty) select 2 * (1 + n % 100), n from generate_series(1, 500) n;
        insert into note values ('it''s', '(1,2)'), ('it''s', '(1,2)'), (null, null);
        """);

    segment = Mined.newSegment(db);

    first = Mined.nextId(db);
  }

  @Test
  void aMistakenUpdateAndDeleteAreFoundAndUndone() throws IOException {
    Map<String, List<String>> before = db.dump();
    String start = Instant.now().toString();
    db.execute(
        "update product set price = 0", "delete from product where id % 2 = 0", "delete from note");

    Result found =
        wal(
            "--from",
            start,
            "-t",
            "product",
            "--op",
            "update",
            "--row",
            "id=7",
            "--format",
            "json");
    assertThat(found.succeeded().out())
        .hasLineCount(1)
        .contains("\"no\":1,", "\"price\":7.00", "\"price\":0.00");
    String from = Json.field(found.out(), "tx").get(0);
    assertThat(wal("--tx", from).succeeded().out())
        .contains("| product | UPDATE | id=200 |")
        .doesNotContain("DELETE");
    Result undo = wal("--from-xid", from, "--format", "undo").succeeded();

    assertThat(undo.err())
        .contains(
            "Found 803 operations. public.product: 200 updates, 100 deletes; public.line: 500 deletes");
    run(undo.out());
    assertThat(db.dump()).isEqualTo(before);
    assertThat(db.query("select from pg_namespace where nspname = 'dbw'")).isEmpty();
  }

  @Test
  void applyTakesATransactionBackUnlessItsRowsHaveChanged() {
    Map<String, List<String>> before = db.dump();
    db.execute("update product set secret = 'told' where id = 4; delete from product where id = 2");

    assertThat(wal("--tx", "" + first, "--mask", "secret", "--apply").succeeded().err())
        .contains("Undid 7 operations of transaction " + first);
    assertThat(db.dump()).isEqualTo(before);

    Result again = wal("--tx", "" + first, "--mask", "secret", "--apply");
    assertThat(again.status()).isEqualTo(1);
    assertThat(again.err()).doesNotContain("hush", "told");
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void theClosingHintTakesBackALoneOperation() throws IOException {
    Map<String, List<String>> before = db.dump();
    db.execute("update note set said = 'oops' where said is null");

    Result found = wal("--from", "1d", "-t", "note", "--op", "update").succeeded();

    assertThat(found.err()).contains("--tx %d --format undo prints".formatted(first));
    String shown = found.out().replaceFirst("(?s).*\\| (\\d{4}-\\d\\d-[^|\\n]*).*", "$1");
    assertThat(wal("--from", shown, "--to", shown, "--mask", "secret").succeeded().err())
        .contains("--tx %d shows it again".formatted(first));
    run(wal("--tx", "" + first, "--format", "undo").succeeded().out());
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void aRowsXminNamesItsTransactionAndAnotherIdIsExplained() {
    db.execute(
        "begin; insert into note values ('one'); savepoint s; insert into note values ('two'); commit");
    String xmin = db.query("select xmin from note where said = 'two'").get(0);

    assertThat(wal("--tx", xmin, "--format", "line").succeeded().out()).hasLineCount(2);
    assertThat(wal("--tx", "" + (first + 1000)).err()).contains("holds no commit of transaction");
  }

  @Test
  void aConfigMayNameAnUnloggedTableAndAColumnOfAnotherDatabase() throws IOException {
    db.execute(
        "create unlogged table cart (product int references product on delete cascade)",
        "delete from product where id = 2");
    Files.writeString(
        dir.resolve("shop.yml"),
        """
        database: {name: %s, type: postgresql, host: %s, port: %d, user: postgres, password: '%s'}
        settings: {ignoreColumns: [iban], maskColumns: ['iban*']}
        tables: [product, line, cart]
        """
            .formatted(db.name(), SERVER.host(), SERVER.port(), SERVER.password()));

    Result result = dbw("wal", "-c", "shop.yml", "--tx", "" + (first + 1), "--format", "undo");

    assertThat(result.err())
        .contains(
            "No table has a column 'iban'", "unlogged: public.cart", "cascaded into public.cart");
    assertThat(result.out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 200})
  void offlineScriptsLeaveAloneAValueThatTheWalLacks(int rows) throws IOException {
    Map<String, List<String>> before = db.dump();
    db.execute("update product set price = 0 where id <= " + rows);
    Map<String, List<String>> after = db.dump();
    wal("--save-dictionary", "shop.dict").succeeded();
    Mined.copy(db, segment, dir.resolve("copied"));

    Result undo = offline("--format", "undo").succeeded();

    assertThat(undo.err())
        .contains("Unknown: public.product.manual in %d operations".formatted((rows + 1) / 2));
    run(undo.out());
    assertThat(db.dump()).isEqualTo(before);
    assertThat(Programs.psql(db, undo.out()).status()).as("a second time").isNotZero();
    run(offline("--format", "redo").succeeded().out());
    assertThat(db.dump()).isEqualTo(after);
    assertThat(
            PosixFilePermissions.toString(Files.getPosixFilePermissions(dir.resolve("shop.dict"))))
        .isEqualTo("rw-------");
  }

  @Test
  void anUndoKeepsALaterChangeToAValueThatTheWalLacks() throws IOException {
    db.execute("update product set price = 0 where id = 1");
    wal("--save-dictionary", "shop.dict").succeeded();
    Mined.copy(db, segment, dir.resolve("copied"));
    db.execute("update product set manual = 'later' where id = 1");

    run(offline("--format", "undo").succeeded().out());

    assertThat(db.query("select price, manual from product where id = 1"))
        .containsExactly("1.00|later");
  }

  @Test
  void aVirtualColumnDoesNotStandInTheWayOfAnUndo() throws IOException {
    assumeTrue(SERVER.major() >= 18, "virtual columns came with PostgreSQL 18");
    db.execute(
        "create table v (id int primary key, n int, twice int generated always as (2 * n) virtual)",
        "insert into v values (1, 1), (2, 2)");
    Map<String, List<String>> before = db.dump();
    long mistake = Mined.nextId(db);
    db.execute("update v set n = 5; delete from v where id = 1; insert into v values (3, 3)");

    run(wal("--tx", "" + mistake, "--format", "undo").succeeded().out());

    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void undoRefusesWhatItCannotRestore() throws IOException {
    db.execute("delete from product where id = 2");

    assertFails(
        wal("--tx", "" + first, "-t", "product", "--format", "undo"),
        1,
        "cascaded into public.line");
    assertFails(
        wal("--tx", "" + first, "--mask", "secret", "--format", "undo"), 1, "masked column");

    db.execute(
        "alter table note add big text; alter table note alter big set storage external",
        "update note set big = repeat('b', 9000)");
    segment = Mined.newSegment(db);
    db.execute("update note set said = 'x'");
    Mined.saveDictionary(db, dir.resolve("shop.dict"));
    Mined.copy(db, segment, dir.resolve("copied"));

    assertFails(offline("--format", "undo"), 1, "the value of big is not known");
  }

  @Test
  void theResultIsKeptInATableThatIsNeverMined() {
    Map<String, List<String>> before = db.dump();
    db.execute(
        "update line set qty = 0 where id < 3; delete from line where id = 3; delete from note; insert into note values ('new')");

    assertThat(
            wal("--from-xid", "" + first, "--into", db.url(), "--table", "found").succeeded().err())
        .contains("Wrote 7 rows to the new table found in the database " + db.name());

    assertThat(
            db.query(
                "select op, table_name, before ->> 'qty', after ->> 'qty' from found where no = 1"))
        .containsExactly("update|line|1|0");
    assertThat(wal("--from-xid", "" + first, "--format", "line").succeeded().out()).hasLineCount(7);
    assertFails(wal("--into", db.url(), "--table", "found"), 2, "exists already");
    assertFails(wal("--into", db.url(), "--table", "nowhere.found"), 2, "no schema nowhere");
    Map<String, List<String>> after = db.dump();
    List<String> redo = db.query("select redo_sql from found order by no");
    db.execute(db.query("select undo_sql from found order by no desc").toArray(String[]::new));
    assertThat(db.dump()).containsAllEntriesOf(before);
    db.execute(redo.toArray(String[]::new));
    assertThat(db.dump()).isEqualTo(after);
  }

  @Test
  void aKeptStatementLeavesAnInheritingTableAlone() {
    db.execute(
        "create table base (id int primary key, n int); create table heir () inherits (base); insert into base values (1, 1); insert into heir values (1, 7)");
    long mistake = Mined.nextId(db);
    db.execute("update only base set n = 2");
    wal("--tx", "" + mistake, "--into", db.url(), "--table", "found").succeeded();

    db.execute(db.query("select undo_sql from found").get(0));

    assertThat(db.query("select n from base order by n")).containsExactly("1", "7");
  }

  @Test
  void excludingAPartitionedTableExcludesItsPartitions() {
    db.execute(
        "create table visit (id int) partition by list (id)",
        "create table one partition of visit for values in (1)",
        "create table two partition of visit for values in (2)",
        "insert into visit values (1), (2); insert into note values ('kept')",
        "drop table two",
        "create table staged (id int); insert into staged values (3)",
        "alter table visit attach partition staged for values in (3); insert into visit values (3)",
        "alter table visit detach partition one; update one set id = 9");

    assertThat(wal("--from-xid", "" + first, "-t", "~visit").succeeded().out())
        .contains("kept", "one: detached from public.visit", "| one | UPDATE")
        .containsOnlyOnce("visit")
        .doesNotContain("staged");
    assertThat(
            wal("--from-xid", "" + first, "-t", "visit", "--format", "json")
                .succeeded()
                .out()
                .lines())
        .filteredOn(line -> !line.contains("\"op\":\"schema\""))
        .hasSize(5);
  }

  @Test
  void aMaskHoldsUnderAColumnsEarlierNames() {
    db.execute(
        "update product set name = 'Cup' where id = 2",
        "alter table product rename secret to pin; alter table product rename to item");

    assertThat(wal("--tx", "" + first, "--mask", "item.pin").succeeded().out())
        .contains("Cup", "masked")
        .doesNotContain("hush");
  }

  @Test
  void aPartitionsMaskHoldsUnderItsRootAndAParentsInItsChildren() {
    db.execute(
        "create table plain (); create table split (id int, pin text) partition by list (id);"
            + " create table leaf partition of split default; create table heir () inherits (plain, note);"
            + " insert into split values (1, 'hush'); insert into heir values ('hush')");

    assertThat(wal("--tx", "" + first, "--mask", "leaf.*,note.said").succeeded().out())
        .contains("split", "heir")
        .doesNotContain("hush");
  }

  @Test
  void aMisspeltMaskOrColumnIsRefused() {
    assertFails(wal("--tx", "" + first, "--mask", "secrt"), 2, "Did you mean 'secret'?");
    assertFails(wal("--tx", "" + first, "--mask", "iban"), 2, "write 'iban*'");
    assertFails(wal("--tx", "" + first, "--row", "nmae=Cup"), 2, "Did you mean 'name'?");
    wal("--tx", "" + first, "--row", "id=2", "--mask", "iban*").succeeded();
  }

  @Test
  void masksHoldInEveryOutput() {
    db.execute("update product set secret = 'psst' where id = 2");

    assertThat(wal("--tx", "" + first, "--mask", "secret").succeeded().out())
        .contains("masked")
        .doesNotContain("hush", "psst");
    wal("--tx", "" + first, "--mask", "secret", "--into", db.url(), "--table", "a").succeeded();
    wal(
            "--tx",
            "" + first,
            "--mask",
            "secret",
            "--ignore",
            "secret",
            "--into",
            db.url(),
            "--table",
            "b")
        .succeeded();

    assertThat(db.query("select after ->> 'secret', redo_sql from a")).containsExactly("***|null");
    assertThat(db.dump().entrySet())
        .filteredOn(table -> Set.of("public.a", "public.b").contains(table.getKey()))
        .hasSize(2)
        .allSatisfy(table -> assertThat(table.toString()).doesNotContain("hush", "psst"));
  }

  @Test
  void segmentsAreListedAndAMissingOneIsReported() throws IOException {
    db.execute("insert into note values ('one')");
    String second = Mined.switchSegment(db);
    db.execute("insert into note values ('two')");
    Mined.switchSegment(db);
    db.execute("insert into note values ('three')");
    Mined.saveDictionary(db, dir.resolve("shop.dict"));
    Mined.copy(db, segment, dir.resolve("copied"));

    assertThat(
            dbw("wal", "--list", "--files", "copied/" + segment, "copied/" + second)
                .succeeded()
                .lines())
        .hasSize(5)
        .allMatch(line -> line.length() <= 80)
        .anyMatch(line -> line.matches(".* \\d{4}-\\d\\d-\\d\\d .*"))
        .anyMatch(line -> line.startsWith(segment) && line.contains(".." + first));
    Result result = offline("--exclude", "*" + second.substring(8), "--format", "line");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).contains("one", "three").doesNotContain("two");
    assertThat(result.err()).contains("GAP: Segment " + second + " is missing at 0/");
    offline("--exclude", second, "--tx", "" + first, "--format", "undo").succeeded();
    assertThat(offline("--from", "1d", "--format", "undo").err())
        .containsOnlyOnce("The range starts before the WAL does")
        .contains("Refused");
  }

  @Test
  void aHugeTransactionFitsASmallHeap() {
    db.execute(
        "create table wide as select n, repeat('x', 900) || n as pad from generate_series(1, 40000) n");
    long update = Mined.nextId(db);
    db.execute("update wide set n = -n");

    try (DbwProcess dbw =
        DbwProcess.start(
            dir,
            Map.of(),
            List.of("-Xmx48m"),
            "wal",
            db.superuserUrl(),
            "--tx",
            "" + update,
            "--changed-only",
            "--format",
            "line")) {
      Result result = dbw.awaitExit().succeeded();
      assertThat(result.lines()).hasSize(40_000);
      assertThat(result.err()).doesNotContain("Unknown");
    }
  }

  @Test
  void badInputNamesCauseAndRemedy() throws IOException {
    Files.writeString(dir.resolve("notes.txt"), "mine");
    String wal = SERVER.dataDirectory().resolve("pg_wal").toString();
    try (TestDatabase other = TestServer.shared().createDatabase()) {
      Mined.saveDictionary(other, dir.resolve("other.dict"));
    }
    Files.writeString(
        dir.resolve("edited.dict"),
        Files.readString(dir.resolve("other.dict")).replace("int4out", "int2out"));

    assertFails(dbw("wal", "--files", wal, "--dictionary", "other.dict"), 2, "from another server");
    assertFails(dbw("wal", "--files", wal, "--dictionary", "edited.dict"), 2, "was changed");
    assertFails(dbw("wal", "--files", wal, "--dictionary", "notes.txt"), 2, "--save-dictionary");
    assertFails(
        dbw("wal", "--files", "notes.txt", "--list"), 2, "None of the files is a WAL segment");
    assertFails(dbw("wal", db.url()), 1, "GRANT EXECUTE");
    assertFails(wal("--save-dictionary", "notes.txt"), 2, "is not a dictionary");
    assertFails(wal("-t", "prodcut"), 2, "product");
    assertFails(dbw("wal", "--files", db.superuserUrl(), "--list"), 2, "not a URL");
    assertFails(wal("--list", "--from", "5m"), 2, "do not go together");
    assertThat(dir.resolve("notes.txt")).hasContent("mine");
  }

  private Result dbw(String... args) {
    return DbwProcess.run(dir, args);
  }

  private Result wal(String... flags) {
    return dbw(
        Stream.concat(Stream.of("wal", db.superuserUrl()), Stream.of(flags))
            .toArray(String[]::new));
  }

  private Result offline(String... flags) {
    return dbw(
        Stream.concat(
                Stream.of("wal", "--files", "copied", "--dictionary", "shop.dict"),
                Stream.of(flags))
            .toArray(String[]::new));
  }

  private void run(String script) throws IOException {
    Programs.Outcome outcome = Programs.psql(db, script);
    assertThat(outcome.status()).as("%s", outcome).isZero();
  }

  private static void assertFails(Result result, int status, String words) {
    assertThat(result.err()).contains(words).hasLineCount(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.status()).isEqualTo(status);
  }
}
