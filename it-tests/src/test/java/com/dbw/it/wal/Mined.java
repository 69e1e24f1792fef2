package com.dbw.it.wal;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.it.support.TestDatabase;
import com.dbw.mine.DatabaseLog;
import com.dbw.mine.LogFiles;
import com.dbw.mine.LoggedChanges;
import com.dbw.spi.LogRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What mining found, through the Java API.
 *
 * @param notices all but the schema changes
 * @param events the operations and schema changes, in order
 */
record Mined(
    List<Operation> operations, List<Notice> notices, List<Event> events, boolean damaged) {
  /** The default level, with segments kept so that a checkpoint does not take them from a test. */
  static final Map<String, String> DEFAULTS =
      Map.of("wal_level", "replica", "wal_keep_size", "4GB");

  /** Mines the server's own WAL, from a transaction on. */
  static Mined online(TestDatabase db, long fromId) {
    return online(db.superuserUrl(), fromId);
  }

  static Mined online(String url, long fromId) {
    return of(
        new DatabaseLog.Sources(Target.ofUrl(url), List.of(), null),
        new LogRange(Instant.MIN, Instant.MAX, fromId, Long.MAX_VALUE));
  }

  static Mined offline(Path folder, Path dictionary) {
    return of(
        new DatabaseLog.Sources(null, LogFiles.find(List.of(folder), List.of()), dictionary),
        LogRange.ALL);
  }

  static Mined online(TestDatabase db, long fromId, String... tables) {
    return of(
        new DatabaseLog.Sources(Target.ofUrl(db.superuserUrl()), List.of(), null),
        new LogRange(Instant.MIN, Instant.MAX, fromId, Long.MAX_VALUE),
        TableList.of(List.of(tables), "-t"));
  }

  static Mined of(DatabaseLog.Sources sources, LogRange range) {
    return of(sources, range, TableList.ALL);
  }

  private static Mined of(DatabaseLog.Sources sources, LogRange range, TableList tables) {
    List<Operation> operations = new ArrayList<>();
    List<Notice> notices = new ArrayList<>();
    List<Event> events = new ArrayList<>();
    try (DatabaseLog log = new DatabaseLog(sources, place -> Optional.empty())) {
      LoggedChanges changes = log.changes(range, tables, View.ALL, done -> {});
      changes.read(
          new Output() {
            @Override
            public void operation(Operation operation) {
              operations.add(operation);
              events.add(operation);
            }

            @Override
            public void notice(Notice notice) {
              if (notice.kind() == Notice.Kind.SCHEMA) {
                events.add(notice);
              } else {
                notices.add(notice);
              }
            }
          });
      return new Mined(operations, notices, events, changes.isDamaged());
    }
  }

  static Path saveDictionary(TestDatabase db, Path file) {
    try (DatabaseLog log =
        new DatabaseLog(
            new DatabaseLog.Sources(Target.ofUrl(db.superuserUrl()), List.of(), null),
            place -> Optional.empty())) {
      log.saveDictionary(file);
    }
    return file;
  }

  /** Returns the id of the next transaction. */
  static long nextId(TestDatabase db) {
    return Long.parseLong(db.query("select pg_current_xact_id()").get(0)) + 1;
  }

  /** Starts a new segment with a checkpoint, and returns its name. */
  static String newSegment(TestDatabase db) {
    switchSegment(db);
    db.executeAsSuperuser("checkpoint");
    return db.query("select pg_walfile_name(pg_current_wal_lsn())").get(0);
  }

  /** Starts a new segment, so that pages are changed in it whose images are in earlier ones. */
  static String switchSegment(TestDatabase db) {
    db.executeAsSuperuser("select pg_switch_wal()");
    return db.query("select pg_walfile_name(pg_current_wal_insert_lsn())").get(0);
  }

  /** Copies the server's segments from one on, with those kept for later use. */
  static Path copy(TestDatabase db, String first, Path folder) throws IOException {
    // Outside a commit the server writes whole pages, so the last record on disk may be cut off.
    db.executeAsSuperuser("select pg_logical_emit_message(true, 'flush', '')");
    return copyAsTheyAre(db, first, folder);
  }

  /** Like {@link #copy}, for a server that is down. */
  static Path copyAsTheyAre(TestDatabase db, String first, Path folder) throws IOException {
    Files.createDirectories(folder);
    for (Path file :
        LogFiles.find(List.of(db.server().dataDirectory().resolve("pg_wal")), List.of())) {
      if (file.getFileName().toString().compareTo(first) >= 0) {
        Files.copy(file, folder.resolve(file.getFileName()));
      }
    }
    return folder;
  }

  /** Returns all that a source must agree on with another. */
  static String describe(Operation operation) {
    Table table = operation.table();
    return "%s %s %s key %s %s -> %s"
        .formatted(
            operation.kind(),
            table.name(),
            table.columns(),
            table.key(),
            values(operation.before()),
            values(operation.after()));
  }

  /** Returns each operation in few words, such as {@code UPDATE t {id=1} -> {id=2}}. */
  List<String> lines() {
    return operations.stream()
        .map(
            each ->
                "%s %s %s -> %s"
                    .formatted(
                        each.kind(), each.table().name().name(), each.before(), each.after()))
        .toList();
  }

  List<String> gaps() {
    return notices.stream()
        .filter(each -> each.kind() == Notice.Kind.GAP)
        .map(Notice::message)
        .toList();
  }

  private static List<String> values(Row row) {
    return row == null
        ? null
        : row.values().stream()
            .map(value -> value instanceof Value.Text ? "'" + value + "'" : value.toString())
            .toList();
  }
}
