package com.dbw.jdbc.internal.sql;

import com.dbw.TableName;
import com.dbw.internal.cache.BoundedCache;
import com.dbw.jdbc.internal.sql.Command.Opaque;
import com.dbw.jdbc.internal.sql.Command.Plain;
import com.dbw.jdbc.internal.sql.Command.Savepoint;
import com.dbw.jdbc.internal.sql.Write.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what statements do, once per text. The lexer alone tells verb and table, so that only
 * writes to watched tables pay for the parser. Thread-safe.
 */
public final class CommandClassifier {
  private static final int MAX_CACHED_LENGTH = 8192;
  private static final int MAX_PREFIX = 200;
  private static final String SET_CONFIG = "set_config";
  private static final Set<String> WRITES = words("insert update delete merge");
  private static final Set<String> QUERIES = words("select with values table show explain (");
  private static final Set<String> TRANSACTION_CONTROL =
      words("commit end rollback abort savepoint release prepare");
  private static final Set<String> ROWLESS =
      words(
          "create alter drop comment grant revoke set reset discard use begin start lock analyze"
              + " vacuum reindex cluster refresh checkpoint listen unlisten notify prepare"
              + " deallocate declare fetch move close script backup shutdown");
  private static final Set<String> DDL = words("create alter drop");
  private static final Set<String> BEFORE_CLAUSE = words("for key do then .");
  private static final Set<String> AFTER_TABLE =
      words("set where using returning values select default overriding key ( ;");

  private final Predicate<TableName> mayBeWatched;
  private final BoundedCache<String, Command> cache = new BoundedCache<>();

  /** A cache of its own, so that many cheap queries do not push out what was costly to parse. */
  private final BoundedCache<String, Command> prepared = new BoundedCache<>();

  private final BoundedCache<String, UnwatchedWrite> unwatchedPrefixes = new BoundedCache<>();

  /** The test gets names as statements have them: the schema may be missing. */
  public CommandClassifier(Predicate<TableName> mayBeWatched) {
    this.mayBeWatched = mayBeWatched;
  }

  static Set<String> words(String spaced) {
    return Set.of(spaced.split(" ", -1));
  }

  /** Returns what a text does. It never fails. */
  public Command of(@Nullable String sql) {
    if (sql == null || sql.isBlank() || isPlainSelect(sql)) {
      return Plain.PASS;
    }
    Command command = byPrefix(sql);
    if (command == null) {
      command = sql.length() <= MAX_CACHED_LENGTH ? cache.get(sql, this::read) : read(sql);
    }
    return command;
  }

  /** As {@link #of}, for a text that is likely to come again: its hash is then already known. */
  public Command ofPrepared(String sql) {
    Command known = prepared.find(sql);
    if (known != null) {
      return known;
    }
    return sql.length() <= MAX_CACHED_LENGTH ? prepared.put(sql, of(sql)) : of(sql);
  }

  /** A SELECT writes only through a second statement, or through {@code … TABLE (INSERT …)}. */
  private static boolean isPlainSelect(String sql) {
    if (!sql.regionMatches(true, 0, "select", 0, 6) || sql.indexOf(';') >= 0) {
      return false;
    }
    String lower = sql.indexOf('(') < 0 ? "" : sql.toLowerCase(Locale.ROOT);
    return !lower.contains("table") && !lower.contains(SET_CONFIG);
  }

  /**
   * Recognizes a write to an unlisted table by the start of its text, without the lexer. Texts with
   * literal values never repeat, but {@code insert into log} does. The name ends at the second or
   * third space or parenthesis, unless a dot or a comment follows.
   */
  private @Nullable UnwatchedWrite byPrefix(String sql) {
    for (int at = 0, words = 0; at < Math.min(sql.length() - 1, MAX_PREFIX) && words < 3; at++) {
      char c = sql.charAt(at);
      if ((c == ' ' || c == '(') && ++words > 1) {
        char next = sql.charAt(at + 1);
        boolean endsName = c == '(' || next == '(' || Character.isLetter(next);
        UnwatchedWrite known = endsName ? unwatchedPrefixes.find(sql.substring(0, at)) : null;
        if (known != null) {
          return sql.indexOf(';', at) < 0 ? known : null;
        }
      }
    }
    return null;
  }

  private Command read(String sql) {
    SqlTokens tokens = new SqlTokens(sql);
    boolean mayBeScript = sql.indexOf(';') >= 0;
    try {
      List<Integer> starts = mayBeScript ? tokens.starts() : List.of(0);
      return starts.size() == 1 ? statement(tokens, starts.get(0)) : script(tokens, starts);
    } catch (RuntimeException | StackOverflowError e) {
      String reason =
          e instanceof CannotCaptureException ? e.getMessage() : "JSqlParser cannot read it";
      return new Opaque(Objects.requireNonNull(reason), mayBeScript);
    }
  }

  private Command script(SqlTokens tokens, List<Integer> starts) {
    boolean controlsTransaction =
        starts.stream().map(tokens::word).anyMatch(TRANSACTION_CONTROL::contains);
    boolean hasDdl = starts.stream().map(tokens::word).anyMatch(DDL::contains);
    boolean isRowless = true;
    List<TableName> written = new ArrayList<>();
    for (int start : starts) {
      String verb = tokens.word(start);
      if (WRITES.contains(verb)) {
        written.add(target(tokens, start).name());
      } else if (QUERIES.contains(verb)) {
        written.addAll(writtenWithin(tokens, start));
      } else {
        isRowless &= ROWLESS.contains(verb);
      }
    }
    return isRowless && !controlsTransaction && written.stream().noneMatch(mayBeWatched)
        ? unwatchedWrite(written, hasDdl ? Plain.DDL : Plain.OTHER)
        : new Opaque("it is several statements in one text", controlsTransaction);
  }

  private Command statement(SqlTokens tokens, int start) {
    String verb = tokens.word(start);
    if (WRITES.contains(verb) || verb.equals("truncate")) {
      return write(tokens, start, Verb.valueOf(verb.toUpperCase(Locale.ROOT)));
    } else if (QUERIES.contains(verb)) {
      List<TableName> written = writtenWithin(tokens, start);
      if (written.stream().anyMatch(mayBeWatched)) {
        return new Opaque("it writes from within a query or after WITH", false);
      }
      return unwatchedWrite(written, tokens.outside(SET_CONFIG) >= 0 ? Plain.OTHER : Plain.PASS);
    } else if (TRANSACTION_CONTROL.contains(verb)) {
      return transactionControl(tokens, start);
    } else if (DDL.contains(verb)) {
      return Plain.DDL;
    }
    return ROWLESS.contains(verb) || verb.isEmpty()
        ? Plain.OTHER
        : new Opaque("it is a call, or of a kind whose rows the proxy cannot see", false);
  }

  private static Command unwatchedWrite(List<TableName> written, Plain otherwise) {
    return written.isEmpty() ? otherwise : new UnwatchedWrite(List.copyOf(written), otherwise);
  }

  private Command write(SqlTokens tokens, int start, Verb verb) {
    Write.Target target = target(tokens, start);
    if (verb == Verb.TRUNCATE && (tokens.outside(",") >= 0 || tokens.outside("cascade") >= 0)) {
      return new Opaque("it truncates several tables", false);
    } else if (!mayBeWatched.test(target.name())) {
      List<TableName> written = List.of(target.name());
      // TRUNCATE commits on some databases, and may go on to name further tables.
      return verb == Verb.TRUNCATE
          ? new UnwatchedWrite(written, Plain.OTHER)
          : unwatchedPrefixes.get(
              tokens.through(nameEnd(tokens, start)),
              head -> new UnwatchedWrite(written, Plain.PASS));
    }
    CannotCaptureException.unless(start == 0, "it starts with a semicolon");
    boolean returns = tokens.outside("returning") >= 0;
    return new Write(
        verb, target, tokens.statement(), returns, AffectedRowsParser.of(verb, target, tokens));
  }

  private static Command transactionControl(SqlTokens tokens, int start) {
    int last = start;
    while (tokens.has(last + 1) && !tokens.is(last + 1, ";")) {
      last++;
    }
    String name = Identifiers.unquote(tokens.image(last));
    return switch (tokens.word(start)) {
      case "savepoint" -> new Savepoint(Savepoint.Action.SET, name);
      case "release" -> new Savepoint(Savepoint.Action.RELEASE, name);
      case "commit", "end" -> Plain.COMMIT;
      case "prepare" ->
          tokens.is(start + 1, "transaction") || tokens.is(start + 1, "commit")
              ? new Opaque("it prepares a two-phase commit", true)
              : Plain.OTHER;
      default ->
          tokens.outside("to") >= 0
              ? new Savepoint(Savepoint.Action.ROLL_BACK, name)
              : Plain.ROLLBACK;
    };
  }

  private static List<TableName> writtenWithin(SqlTokens tokens, int start) {
    List<TableName> written = new ArrayList<>();
    for (int i = start; tokens.has(i) && !tokens.is(i, ";"); i++) {
      boolean isLockOrClause = BEFORE_CLAUSE.contains(tokens.word(i - 1));
      if (WRITES.contains(tokens.word(i)) && !isLockOrClause && !tokens.is(i + 1, "(")) {
        written.add(target(tokens, i).name());
      }
    }
    return written;
  }

  private static int nameStart(SqlTokens tokens, int verb) {
    int at = verb + 1;
    CannotCaptureException.unless(!tokens.is(at, "top") || tokens.is(at + 1, "set"), "it has TOP");
    at += tokens.is(at, "into") || tokens.is(at, "from") || tokens.is(at, "table") ? 1 : 0;
    return tokens.is(at, "only") ? at + 1 : at;
  }

  private static int nameEnd(SqlTokens tokens, int verb) {
    int at = nameStart(tokens, verb);
    while (tokens.is(at + 1, ".")) {
      at += 2;
    }
    return at;
  }

  private static Write.Target target(SqlTokens tokens, int verb) {
    int first = nameStart(tokens, verb);
    int at = nameEnd(tokens, verb);
    String sql =
        IntStream.rangeClosed(first, at).mapToObj(tokens::image).collect(Collectors.joining());
    String schema = at == first ? null : Identifiers.unquote(tokens.image(at - 2));
    String name = tokens.image(at);
    CannotCaptureException.unless(!name.isEmpty() && !name.equals("("), "its table has no name");
    int next = at + (tokens.is(at + 1, "as") ? 2 : 1);
    boolean hasAlias = tokens.has(next) && !AFTER_TABLE.contains(tokens.word(next));
    hasAlias &= !tokens.is(verb, "insert") || next == at + 2;
    return new Write.Target(
        new TableName(schema, Identifiers.unquote(name)),
        sql,
        hasAlias ? tokens.image(next) : name);
  }
}
