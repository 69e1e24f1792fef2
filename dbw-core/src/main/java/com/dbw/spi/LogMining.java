package com.dbw.spi;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads past changes from a database's own log. A dialect offers this as a {@link
 * java.util.ServiceLoader} service. Nothing here changes the database that is mined.
 */
public interface LogMining {
  /** Returns the {@link Dialect#type()} whose logs it reads. */
  String type();

  /** Returns the log that a server still holds. It ends where the server is when first read. */
  Log log(Link link);

  /**
   * Returns a log that was copied.
   *
   * @param files may include others than the log's, which are passed over
   */
  Log log(List<Path> files);

  /**
   * Returns a stream of the log as the server writes it. Does not connect.
   *
   * @param link for {@link LogStream#plan} and {@link LogStream#endHere}
   */
  default LogStream stream(
      Link link, LogicalCapture.Connections connections, LogStream.Listener listener) {
    throw new UsageException(
        "The %s dialect cannot follow its log. Use trigger.".formatted(type()));
  }

  /** Reads the dictionary of a database as it is now. */
  Dictionary dictionary(Link link);

  /** Reads a dictionary that this or an earlier release saved. */
  Dictionary dictionary(Path file);

  /** A log, which is used by one thread at a time. Progress goes from 0 to 1. */
  interface Log extends AutoCloseable {
    /** Reads the whole log, and describes its files in order. */
    List<Segment> segments(DoubleConsumer progress);

    /** Reads the whole log, to learn what was committed in a range, and what the tables were. */
    Survey survey(Dictionary dictionary, LogRange range, DoubleConsumer progress);

    @Override
    void close();
  }

  /** What the log's bytes mean: a database's tables and types at one moment. */
  interface Dictionary {
    Database database();

    /** Writes it, in a format that has a version. */
    void save(OutputStream out) throws IOException;

    /** Returns what prints scripts for these tables. */
    Replayer replayer();

    /**
     * Creates a table and fills it with operations, all or nothing. Returns the number of rows.
     *
     * @param shown what of each operation may be stored
     * @param feed sends whole operations to the output that it is given
     */
    long store(Link into, String table, Visibility shown, Consumer<Output> feed);
  }

  /** What of an operation may be stored. */
  interface Visibility {
    /** Returns an operation with its masks applied, or null if it is left out. */
    @Nullable Operation apply(Operation whole);

    /** Tells whether a table has a masked column, so that no SQL of its rows may be stored. */
    boolean hasMasked(Table table);
  }

  /**
   * Every name that one column has had in a log.
   *
   * @param tables the names under which its table's rows have shown
   * @param related the names of other tables whose masks hold for it, such as a parent
   */
  record ColumnNames(Set<TableName> tables, Set<TableName> related, Set<String> names) {}

  /** What a first pass over a log has found. Its sources read the log again, for the rows. */
  interface Survey {
    /** Returns every name that a table has had, whether its changes are logged or not. */
    Set<TableName> tables();

    /** Returns the names of each column of those tables. */
    List<ColumnNames> columns();

    /**
     * Returns the tables that each table inherits from, under each of their names.
     *
     * @param formerToo whether one counts that it has stopped inheriting from
     */
    default Map<TableName, List<TableName>> ancestors(boolean formerToo) {
      return Map.of();
    }

    /** Returns the test for a table whose changes are all among those of the chosen tables. */
    Predicate<TableName> complete(LogTables choice);

    /** Says, in one sentence, how far the log reaches. */
    String extent();

    /**
     * Tells whether changes of the range may be missing or misnamed, because the log is damaged or
     * the dictionary is of another time. The latter shows only when a source has been read.
     */
    boolean isDamaged();

    /**
     * Tells whether a gap has been found inside the range. That the range starts before the log is
     * none: each transaction that is given out may still be whole.
     */
    boolean hasGapWithin();

    /** Returns how many records its sources have left out, since their table is not known. */
    long unattributed();

    /**
     * Returns the schema changes of all tables, from the range's first transaction to the end of
     * the log, each with the time of its commit.
     */
    default List<Notice> schemaChanges() {
      return List.of();
    }

    /** Returns the range's changes to the chosen tables, in commit order. */
    AuditSource source(LogTables choice, DoubleConsumer progress);
  }

  /**
   * One file of a log.
   *
   * @param commits null if no transaction committed in it
   * @param remark what is wrong with it, or why it holds nothing, such as "is missing"; else empty
   */
  record Segment(String name, @Nullable Commits commits, String remark) {}

  /** How many transactions committed, their earliest and latest time, and lowest and highest id. */
  record Commits(long count, Instant from, Instant to, long fromId, long toId) {}
}
