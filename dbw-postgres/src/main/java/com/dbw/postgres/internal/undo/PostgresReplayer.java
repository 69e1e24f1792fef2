package com.dbw.postgres.internal.undo;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.Writer;
import com.dbw.internal.cache.BoundedCache;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Link;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import com.dbw.spi.Resetter;
import com.dbw.spi.UndoContext;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;

/** Undo and redo on PostgreSQL. Applying runs the very statements that printing shows. */
public final class PostgresReplayer implements Resetter {
  /** A borrowed connection has the application's name, and would pass an undo off as its work. */
  static final String AS_DBW = "SET LOCAL application_name = '" + Writer.DBW + "';\n";

  /** A reset waits only briefly for a lock, since it holds up all writers meanwhile. */
  private static final Set<String> WORTH_ANOTHER_ATTEMPT =
      Set.of(ContextSql.OVERTAKEN, "55P03", "40P01");

  private final Link link;

  /** By the tables that were asked for. Null unless this replayer is {@link #caching}. */
  private final @Nullable BoundedCache<Set<TableName>, Schema> schemas;

  /** The last answer to {@link #cascades}, which spares that replay's plan the same queries. */
  private @Nullable Lookup lookup;

  private record Lookup(Collection<Table> tables, Schema schema) {}

  /** Another session has got in a reset's way. */
  private static final class OvertakenException extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  public PostgresReplayer(Link link) {
    this(link, null);
  }

  private PostgresReplayer(Link link, @Nullable BoundedCache<Set<TableName>, Schema> schemas) {
    this.link = link;
    this.schemas = schemas;
  }

  @Override
  public Replayer caching() {
    return new PostgresReplayer(link, new BoundedCache<>());
  }

  @Override
  public boolean setsAppName() {
    return true;
  }

  /** Writes a script for tables that are known without a connection. */
  public static void print(
      Replay replay, Function<Collection<TableName>, Schema> schemas, Consumer<String> text) {
    try (UndoPlan plan = new UndoPlan(replay, schemas.apply(names(replay.tables())))) {
      new UndoScript(plan, (part, made) -> text.accept(part)).write();
    }
  }

  @Override
  public List<Cascade> cascades(Collection<Table> parents) {
    Lookup found = new Lookup(parents, read(parents));
    lookup = found;
    return found.schema.cascades();
  }

  @Override
  public void requirePrintable(Replay replay) {
    new UndoPlan(replay, schema(replay)).close();
  }

  @Override
  public void print(Replay replay, Consumer<String> text) {
    print(replay, names -> schema(replay), text);
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    try (UndoPlan plan = new UndoPlan(replay, schema(replay))) {
      // Preparing pays only if the statements come again.
      if (schemas != null && link.call(jdbc -> new PreparedWrites(plan, jdbc).attempt())) {
        progress.accept(replay.size());
      } else {
        inTransaction(link, statement -> write(link, statement, plan, AS_DBW, progress));
      }
    }
  }

  @Override
  public boolean reset(Replay replay, LongConsumer progress) {
    String guard = new ContextSql(replay.context()).requireUnchanged();
    return attempt(link, statement -> write(link, statement, replay, guard, progress));
  }

  @Override
  public boolean resetUnderLock(
      Link second, UndoContext expected, Supplier<Replay> replay, LongConsumer progress) {
    return attempt(
        second,
        statement -> {
          execute(second, statement, UndoScript.lock(expected), true, false);
          // The script's BEGIN then only draws a warning, and its locks are already held.
          write(second, statement, replay.get(), "", progress);
        });
  }

  private static boolean attempt(Link writer, Consumer<Statement> script) {
    try {
      inTransaction(writer, script);
      return true;
    } catch (OvertakenException e) {
      return false;
    }
  }

  /** The script begins and commits the transaction. */
  private static void inTransaction(Link writer, Consumer<Statement> script) {
    writer.run(
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            try {
              script.accept(statement);
            } catch (RuntimeException | Error e) {
              if (!connection.isClosed()) {
                statement.execute("ROLLBACK");
              }
              throw e;
            }
          }
        });
  }

  private void write(
      Link writer, Statement statement, Replay replay, String guard, LongConsumer progress) {
    try (UndoPlan plan = new UndoPlan(replay, schema(replay))) {
      write(writer, statement, plan, guard, progress);
    }
  }

  private static void write(
      Link writer, Statement statement, UndoPlan plan, String first, LongConsumer progress) {
    boolean isReset = plan.replay().context().reset() != null;
    boolean hidesValues = plan.touchesMasked();
    new UndoScript(
            plan,
            (part, made) -> {
              execute(writer, statement, part, isReset, hidesValues);
              progress.accept(made);
            })
        .write(first);
  }

  @SuppressWarnings("ReferenceEquality") // Another replay may have equal tables, at a later time.
  private Schema schema(Replay replay) {
    Lookup last = lookup;
    return last != null && last.tables == replay.tables() ? last.schema : read(replay.tables());
  }

  private Schema read(Collection<Table> tables) {
    Function<Set<TableName>, Schema> read = names -> SchemaReader.read(new Sql(link), names);
    Set<TableName> names = Set.copyOf(names(tables));
    return schemas == null ? read.apply(names) : schemas.get(names, read);
  }

  private static List<TableName> names(Collection<Table> tables) {
    return tables.stream().map(Table::name).distinct().toList();
  }

  private static void execute(
      Link writer, Statement statement, String part, boolean isReset, boolean hidesValues) {
    writer.run(
        connection -> {
          try {
            statement.execute(part);
          } catch (SQLException e) {
            if (connection.isClosed()) {
              throw e;
            } else if (isReset && WORTH_ANOTHER_ATTEMPT.contains(String.valueOf(e.getSQLState()))) {
              throw new OvertakenException();
            }
            // Without its cause, which may quote the script, and with it a masked value.
            throw new UndoRefusedException(reason(e, hidesValues));
          }
        });
  }

  private static String reason(SQLException error, boolean hidesValues) {
    String message = Sql.firstLine(error) + ".";
    return switch (Objects.requireNonNullElse(error.getSQLState(), "")) {
      case "23503", "23001" ->
          message
              + " A row is now referenced by another row, or refers to one that is gone."
              + detail(error, hidesValues);
      case "23505", "23P01" ->
          message
              + " The table has changed since, and another row is in its place."
              + detail(error, hidesValues);
      case "55P03", "40P01" ->
          message + " Another transaction holds a row or a table. End it, and try again.";
      case "42501" ->
          message
              + (message.contains("session_replication_role")
                  ? " Under this role's setting, no foreign key is checked. Connect as another role."
                  : " Connect as the owner of the tables, and of those that refer to them.");
      default -> message + detail(error, hidesValues);
    };
  }

  /** The server's detail names the row by its values. */
  private static String detail(SQLException error, boolean hidesValues) {
    if (!hidesValues
        && error instanceof PSQLException known
        && known.getServerErrorMessage() != null
        && known.getServerErrorMessage().getDetail() != null) {
      return " " + known.getServerErrorMessage().getDetail();
    }
    return "";
  }
}
