package com.dbw.render.snapshot;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.feed.View;
import com.dbw.render.TerminalText;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/**
 * Collects net changes, and gives them as a text that is the same in every run with the same
 * effect. It holds them in memory. Not thread-safe.
 */
public final class Snapshot implements Output {
  static final String TITLE = "dbw snapshot ";
  static final int VERSION = 1;
  static final String NO_CHANGES = "No changes";

  private final BiFunction<Database, TableName, TableKeys> keys;
  private final View secrets;
  private final StableTimes times;
  private final Map<Database, List<Operation>> operations = new LinkedHashMap<>();
  private final List<Operation> setUp = new ArrayList<>();
  private final List<Notice> notices = new ArrayList<>();

  /**
   * Makes an empty snapshot.
   *
   * @param start when the run began, its set-up included
   * @param keys asks the database for a table's keys
   * @param unmasked columns that show though their names suggest a secret
   */
  public Snapshot(
      Instant start, BiFunction<Database, TableName, TableKeys> keys, List<String> unmasked) {
    this.keys = keys;
    this.secrets = View.ALL.withSecretsMasked(unmasked.toArray(String[]::new));
    this.times = new StableTimes(start, ZoneId.systemDefault());
  }

  /** Takes a row's net change. */
  @Override
  public void operation(Operation operation) {
    operations
        .computeIfAbsent(operation.transaction().database(), database -> new ArrayList<>())
        .add(operation);
  }

  /**
   * Takes the operations of the run's set-up, in order. They are not shown, but the rows that they
   * insert get stable names too.
   */
  public void setUp(List<Operation> earlier) {
    earlier.stream().filter(each -> each.kind() == Operation.Kind.INSERT).forEach(setUp::add);
  }

  @Override
  public void notice(Notice notice) {
    notices.add(notice);
  }

  /**
   * Returns the text of the file.
   *
   * @param namesDatabases whether each table comes with its database's name
   * @throws DbwException if changes may be missing, or a value is not known
   */
  public String text(boolean namesDatabases) {
    StringBuilder text = new StringBuilder(TITLE + VERSION + "\n");
    for (Notice notice : notices) {
      if (notice.kind() == Notice.Kind.GAP || notice.kind() == Notice.Kind.WATCH) {
        throw new DbwException(
            "There is no snapshot, since dbw may have missed changes: " + notice.message());
      }
    }
    List<Notice> schemaChanges =
        NetSchemaChanges.of(
            notices.stream().filter(each -> each.kind() == Notice.Kind.SCHEMA).toList());
    schemaChanges.stream()
        .map(change -> block(change, namesDatabases))
        .sorted()
        .forEach(text::append);
    List<Block> blocks = new ArrayList<>();
    operations.forEach(
        (database, ofDatabase) -> {
          String prefix = prefix(database, namesDatabases);
          StableNames names =
              new StableNames(table -> keys.apply(database, table), setUp, ofDatabase);
          blocks.addAll(new BlockWriter(prefix, names, times, secrets).write(ofDatabase));
        });
    Block.appendAll(BlockOrder.sort(blocks), text);
    return text.append(blocks.isEmpty() && schemaChanges.isEmpty() ? "\n" + NO_CHANGES + "\n" : "")
        .toString();
  }

  /** Gives each clause of the message a line. */
  private static String block(Notice change, boolean namesDatabases) {
    TableName table = change.table();
    String clauses = change.message().replaceFirst("^" + Pattern.quote(table + ": "), "");
    return "\n%s%s | SCHEMA\n  * %s\n"
        .formatted(
            prefix(change.database(), namesDatabases),
            table == null ? "*" : Spelling.table(table),
            TerminalText.escape(clauses).strip().replaceAll("; (?=\\S)", "\n  * "));
  }

  private static String prefix(Database database, boolean namesDatabases) {
    return namesDatabases ? Spelling.name(database.name()) + ": " : "";
  }
}
