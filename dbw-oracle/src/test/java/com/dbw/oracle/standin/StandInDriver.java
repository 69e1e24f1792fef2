package com.dbw.oracle.standin;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * H2 in Oracle mode. Every statement runs as dbw sends it, except those about PL/SQL, which are
 * kept in a table, and LOCK TABLE, PURGE and SEGMENT CREATION, which H2 lacks.
 */
public final class StandInDriver extends org.h2.Driver {
  /** Every statement that was sent, with its numbers made alike. */
  public static final Set<String> SENT = ConcurrentHashMap.newKeySet();

  private static final Pattern CREATE =
      Pattern.compile(
          "CREATE (?:OR REPLACE )?(PACKAGE BODY|PACKAGE|TRIGGER) (\\S+)"
              + "(?:\\s+AFTER [A-Z ]+ ON (?:\"APP\"\\.\")?(\\w+))?");
  private static final Pattern CHANGE =
      Pattern.compile("(ALTER|DROP) (?:TRIGGER|PACKAGE) \"?([^\" ]+)\"?(?: (ENABLE|DISABLE))?");

  private static final Pattern WAIT =
      Pattern.compile("(?s)WAIT_ON_PENDING_DML\\('\"APP\"\\.\"(\\w+).*ERROR\\(-(\\d+), '(.*)'");

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    Connection h2 = super.connect(url, properties);
    AtomicBoolean parallelDml = new AtomicBoolean(true); // as on an Autonomous Database
    return proxy(
        Connection.class,
        (method, args) -> {
          if (method.getName().equals("prepareStatement")) {
            String sql = (String) args[0];
            note(sql);
            if (parallelDml.get() && sql.startsWith("insert into dbw_listing")) {
              throw new SQLException("ORA-12838: modified in parallel before", "72000", 12838);
            }
          }
          Object result = method.invoke(h2, args);
          return switch (method.getName()) {
            case "createStatement" -> wrap((Statement) result, parallelDml);
            case "getMetaData" -> wrap((DatabaseMetaData) result);
            default -> result;
          };
        });
  }

  /** Stands in for STANDARD_HASH. */
  public static byte[] hash(String text) {
    return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
  }

  /** Stands in for SYS_CONTEXT. Like {@link StandInTrigger}, it knows only the user. */
  public static String context(Connection session, String namespace, String name)
      throws SQLException {
    return name.equals("SESSION_USER") ? session.getMetaData().getUserName() : null;
  }

  private static DatabaseMetaData wrap(DatabaseMetaData h2) {
    return proxy(
        DatabaseMetaData.class,
        (method, args) ->
            method.getName().equals("getDatabaseMajorVersion")
                ? number(h2.getConnection(), "SELECT major FROM \"PUBLIC\".server_version")
                : method.invoke(h2, args));
  }

  private static Statement wrap(Statement h2, AtomicBoolean parallelDml) {
    return proxy(
        Statement.class,
        (method, args) -> {
          if (!method.getName().equals("execute")) {
            return method.invoke(h2, args);
          } else if (args[0].equals("ALTER SESSION DISABLE PARALLEL DML")) {
            note((String) args[0]);
            parallelDml.set(false);
            return false;
          }
          return execute(h2, (String) args[0]);
        });
  }

  private static int number(Connection h2, String query) throws SQLException {
    try (Statement statement = h2.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      return row.getInt(1);
    }
  }

  private static void note(String sql) {
    SENT.add(sql.replaceAll("(?<=[ '(n-])\\d+", "1"));
  }

  private static boolean execute(Statement h2, String sql) throws SQLException {
    // The grammar knows no block outside a program.
    note(sql.replaceFirst("^DECLARE", "CREATE PROCEDURE p IS"));
    Matcher waited = WAIT.matcher(sql);
    Matcher create = CREATE.matcher(sql);
    Matcher change = CHANGE.matcher(sql);
    if (sql.contains("FOR EACH ROW DISABLE") && h2.getQueryTimeout() == 0) {
      throw new AssertionError("This could wait for minutes: " + sql);
    } else if (h2.getQueryTimeout() >= 10) {
      throw new AssertionError("If this is blocked, dbw takes the connection for lost: " + sql);
    } else if (waited.find()) {
      String open = "SELECT COUNT(*) FROM pending_dml WHERE table_name = '" + waited.group(1) + "'";
      if (number(h2.getConnection(), open) > 0) {
        int code = Integer.parseInt(waited.group(2));
        throw new SQLException("ORA-" + code + ": " + waited.group(3), "72000", code);
      }
    } else if (create.lookingAt()) {
      // A source does not compile if it holds a text that the test has put into REJECTED.
      update(
          h2,
          """
          MERGE INTO plsql VALUES (UPPER(?1), ?2, UPPER(?3), ?4, ?5,
            (SELECT MAX('PLS-00201: ' || fragment) FROM rejected WHERE INSTR(?5, fragment) > 0))""",
          create.group(2),
          create.group(1),
          create.group(3),
          sql.contains("FOR EACH ROW DISABLE") ? "DISABLED" : "ENABLED",
          sql);
    } else if (change.matches() && "ENABLE".equals(change.group(3))) {
      enable(h2, change.group(2));
    } else if (change.matches()) {
      h2.execute("DROP TRIGGER IF EXISTS \"" + change.group(2) + "\"");
      String what =
          change.group(3) == null ? "DELETE FROM plsql" : "UPDATE plsql SET enabled = 'DISABLED'";
      update(h2, what + " WHERE name = ?", change.group(2));
    } else if (!sql.startsWith("LOCK TABLE")) {
      return h2.execute(sql.replaceFirst(" (PURGE|segment creation immediate initrans 3)$", ""));
    }
    return false;
  }

  private static void enable(Statement h2, String name) throws SQLException {
    var found =
        h2.executeQuery(
            "SELECT table_name FROM plsql WHERE error IS NULL AND name = '" + name + "'");
    if (!found.next()) {
      throw new AssertionError(name + " was enabled without having compiled.");
    }
    h2.execute(
        "CREATE TRIGGER \"%s\" AFTER INSERT, UPDATE, DELETE ON \"%s\" FOR EACH ROW CALL '%s'"
            .formatted(name, found.getString(1), StandInTrigger.class.getName()));
    update(h2, "UPDATE plsql SET enabled = 'ENABLED' WHERE name = ?", name);
  }

  private static void update(Statement h2, String sql, String... values) throws SQLException {
    try (PreparedStatement statement = h2.getConnection().prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      statement.execute();
    }
  }

  private interface Call {
    Object run(Method method, Object[] args) throws Exception;
  }

  private static <T> T proxy(Class<T> type, Call call) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, args) -> {
              try {
                return method.getName().equals("equals")
                    ? System.identityHashCode(self) == System.identityHashCode(args[0])
                    : call.run(method, args);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
