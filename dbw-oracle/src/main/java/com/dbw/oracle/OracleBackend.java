package com.dbw.oracle;

import static com.dbw.spi.portable.RowReplayer.quote;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.Writer;
import com.dbw.oracle.Dictionary.Trigger;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Resources;
import com.dbw.spi.RowReader;
import com.dbw.spi.portable.Backend;
import com.dbw.spi.portable.OwnTable;
import com.dbw.spi.portable.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** dbw's objects in the user's own schema. */
final class OracleBackend implements Backend {
  private static final String PACKAGE = "DBW_CAPTURE";
  private static final String SEQUENCE = "DBW_LOG_IDS";
  private static final String INDEX = "DBW_LOG_NO";
  private static final int COMPILED_WITH_ERRORS = 24344;

  /** Raise it with each change to the package, so that installed ones are replaced. */
  private static final String PACKAGE_VERSION = "Version 1 of the package.";

  /**
   * Trigger DDL waits for the statements that are running the trigger, and later writers wait
   * behind it, so it is cancelled after this time. That must be well below the 10 seconds of
   * silence after which dbw takes a connection for lost.
   */
  private static final Duration LONGEST_DDL = Duration.ofSeconds(5);

  /** It takes no lock, so writers do not wait behind it. */
  private static final String AWAIT_OPEN_TRANSACTIONS =
      """
      DECLARE
        v_scn NUMBER;
      BEGIN
        IF NOT DBMS_UTILITY.WAIT_ON_PENDING_DML(%s, 2, v_scn) THEN
          RAISE_APPLICATION_ERROR(-%s, %s);
        END IF;
      END;""";

  private final Sql sql;
  private final Dictionary dictionary;

  OracleBackend(Sql sql) {
    this.sql = sql;
    this.dictionary = new Dictionary(sql);
  }

  @Override
  public Optional<Writer> writerOf(Connection connection) throws SQLException {
    String query =
        """
        SELECT SYS_CONTEXT('USERENV', 'SESSION_USER'), SYS_CONTEXT('USERENV', 'MODULE'),
               SYS_CONTEXT('USERENV', 'HOST') FROM dual
        """;
    try (Statement statement = connection.createStatement()) {
      RowReader<Writer> writer =
          row -> new Writer(row.getString(1), row.getString(2), row.getString(3));
      return RowReader.each(statement.executeQuery(query), writer).stream().findFirst();
    }
  }

  @Override
  public Optional<String> appNameProperty() {
    return Optional.of("v$session.program");
  }

  @Override
  public Instant now() {
    return sql.list("SELECT SYSTIMESTAMP FROM dual", row -> row.getTimestamp(1).toInstant()).get(0);
  }

  @Override
  public String lockState() {
    return "SELECT id FROM dbw_state FOR UPDATE WAIT 5";
  }

  @Override
  public String fingerprint() {
    return dictionary.fingerprint();
  }

  @Override
  public List<Found> tables() {
    return dictionary.tables();
  }

  @Override
  public Set<OwnTable> ownTables() {
    return OwnTable.among(dictionary.own("TABLE"));
  }

  @Override
  public boolean isSound() {
    return has("SEQUENCE", SEQUENCE) && has("INDEX", INDEX) && isPackageCurrent();
  }

  private boolean has(String type, String name) {
    return dictionary.own(type).contains(name);
  }

  private boolean isPackageCurrent() {
    return 0
        < sql.number(
            """
            SELECT COUNT(*) FROM user_objects o
            JOIN user_source s ON s.name = o.object_name AND s.type = o.object_type
            WHERE o.object_name = ? AND o.object_type = 'PACKAGE BODY' AND o.status = 'VALID'
              AND s.text LIKE ?""",
            PACKAGE,
            "%" + PACKAGE_VERSION + "%");
  }

  @Override
  public void install(Set<OwnTable> missing) {
    missing.forEach(table -> sql.execute(new JooqDdl().table(table)));
    if (!has("INDEX", INDEX)) {
      sql.execute(new JooqDdl().index(INDEX));
    }
    if (!has("SEQUENCE", SEQUENCE)) {
      long firstId = sql.number("SELECT MAX(id) FROM dbw_log") + 1;
      sql.execute(new JooqDdl().sequence(SEQUENCE, firstId));
    }
    if (!isPackageCurrent()) {
      compile(PACKAGE, source("package.sql"));
      List<String> errors = compile(PACKAGE, source("package-body.sql"));
      if (!errors.isEmpty()) {
        throw failure("dbw's package " + PACKAGE, errors);
      }
    }
  }

  static String source(String file) {
    return Resources.text(OracleBackend.class, file).replace("${version}", PACKAGE_VERSION).strip();
  }

  @Override
  public boolean createTriggers(Table table) {
    List<Trigger> present = dictionary.triggersOn(table.id());
    if (Dictionary.state(table, present) == Triggers.WORKING) {
      return false;
    }
    String name = TriggerSource.name(table);
    // An invalid one goes first, since it fails every write. An outdated one keeps recording
    // until its successor has compiled.
    present.stream().filter(old -> !old.fires() || old.name().equals(name)).forEach(this::drop);
    List<String> errors = compileTrigger(table, false);
    if (!errors.isEmpty() && !compileTrigger(table, true).isEmpty()) {
      throw failure("The trigger for " + table.name(), errors);
    }
    present.stream().filter(old -> old.fires() && !old.name().equals(name)).forEach(this::drop);
    ddl("ALTER TRIGGER " + quote(name) + " ENABLE");
    return true;
  }

  @Override
  public void awaitOpenTransactions(Table table) {
    sql.execute(
        AWAIT_OPEN_TRANSACTIONS.formatted(
            Literals.text(quote(table.name())),
            OracleErrors.OPEN_TRANSACTION,
            Literals.text("a transaction is open on " + table.name())),
        LONGEST_DDL);
  }

  @Override
  public Map<String, String> truncations() {
    return dictionary.replacedSegments();
  }

  /** Leaves a disabled trigger that has compiled, or none. */
  private List<String> compileTrigger(Table table, boolean cautious) {
    String name = TriggerSource.name(table);
    String source = TriggerSource.of(table, cautious);
    List<String> errors =
        compile(name, TriggerSource.withSegment(source, dictionary.segment(table.id())));
    if (!errors.isEmpty()) {
      dropTrigger(name);
    }
    return errors;
  }

  private List<String> compile(String name, String source) {
    try {
      ddl(source);
    } catch (DatabaseException e) {
      if (OracleErrors.code(e) != COMPILED_WITH_ERRORS) { // most drivers only warn
        throw e;
      }
    }
    return dictionary.errors(name);
  }

  private void ddl(String statement) {
    sql.execute(statement, LONGEST_DDL);
  }

  private static DatabaseException failure(String what, List<String> errors) {
    return new DatabaseException(
        Reason.OTHER,
        "%s does not compile, so no trigger was enabled: %s. The user needs EXECUTE on DBMS_LOB, DBMS_TRANSACTION, UTL_I18N and UTL_RAW, not through a role. If it has that, please report this."
            .formatted(what, errors.get(0).strip().replaceAll("\\s+", " ")),
        null);
  }

  @Override
  public void dropTriggers(String tableId) {
    dictionary.triggersOn(tableId).forEach(this::drop);
  }

  private void drop(Trigger trigger) {
    dropTrigger(trigger.name());
  }

  private void dropTrigger(String name) {
    ddl("DROP TRIGGER " + quote(name));
  }

  @Override
  public void uninstall() {
    dictionary.triggers().forEach(this::drop);
    if (has("PACKAGE", PACKAGE)) {
      ddl("DROP PACKAGE " + PACKAGE);
    }
    if (has("SEQUENCE", SEQUENCE)) {
      ddl("DROP SEQUENCE " + SEQUENCE);
    }
    ownTables().forEach(table -> ddl("DROP TABLE " + table.sqlName() + " PURGE"));
  }

  /**
   * The original Dbw's objects are told by their contents, so that none of the user's with such a
   * name is dropped.
   */
  @Override
  public void dropLeftovers() {
    sql.texts(
            """
            SELECT g.trigger_name FROM user_triggers g
            WHERE SUBSTR(g.trigger_name, 1, 4) = 'DBW_' AND EXISTS (
              SELECT 1 FROM user_source s
              WHERE s.name = g.trigger_name AND s.type = 'TRIGGER'
                AND s.text LIKE '%v_next_id DBW_AUDIT.ID%')""")
        .forEach(this::dropTrigger);
    long columns =
        sql.number(
            "SELECT COUNT(*) FROM all_tab_cols WHERE owner = USER AND table_name = ?"
                + " AND column_name IN ('OLD_STATE', 'NEW_STATE')",
            Dictionary.ORIGINAL_TABLE);
    if (columns == 2) {
      ddl("DROP TABLE " + Dictionary.ORIGINAL_TABLE + " PURGE");
    }
  }

  @Override
  public Value decode(Column column, String field) {
    return new Value.Text(FieldDecoder.text(OracleType.of(column.type()), field));
  }
}
