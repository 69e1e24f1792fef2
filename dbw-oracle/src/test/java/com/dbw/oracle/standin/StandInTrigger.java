package com.dbw.oracle.standin;

import java.sql.Clob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.tools.TriggerAdapter;

/** Does in Java, for text and whole numbers, what a generated trigger's source says. */
public final class StandInTrigger extends TriggerAdapter {
  private static final Pattern PUT = Pattern.compile("put_\\w+\\(n(?:, :NEW\\.\"(\\w+)\")?\\)");

  private String source;

  @Override
  public void fire(Connection connection, ResultSet before, ResultSet after) throws SQLException {
    if (source == null) {
      // While H2 alters a table, its triggers' names have a prefix.
      String name = triggerName.substring(triggerName.lastIndexOf("DBW$"));
      try (Statement statement = connection.createStatement();
          ResultSet found =
              statement.executeQuery("SELECT text FROM plsql WHERE name = '" + name + "'")) {
        found.next();
        source = found.getString(1);
      }
    }
    try (PreparedStatement insert =
        connection.prepareStatement(
            """
            INSERT INTO dbw_log (id, op_no, tx, made_at, op, layout_id, db_user, session_id,
              old_image, new_image)
            VALUES (dbw_log_ids.NEXTVAL, 0, TRANSACTION_ID(), ?, ?, ?, USER, SESSION_ID(), ?, ?)""")) {
      int layout = source.indexOf("log_change('") + "log_change('".length();
      insert.setLong(1, ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
      insert.setString(2, before == null ? "I" : after == null ? "D" : "U");
      insert.setString(3, source.substring(layout, source.indexOf('\'', layout)));
      insert.setString(4, before == null ? null : image(before));
      insert.setString(5, after == null ? null : image(after));
      insert.execute();
    }
  }

  private String image(ResultSet row) throws SQLException {
    StringBuilder image = new StringBuilder();
    for (Matcher put = PUT.matcher(source); put.find(); ) {
      if (put.group(1) == null) {
        image.append('?');
        continue;
      }
      Object value = row.getObject(put.group(1));
      if (value instanceof Clob clob) {
        value = clob.getSubString(1, (int) clob.length());
      }
      image.append(value == null ? "-" : value.toString().length() + ":" + value);
    }
    return image.toString();
  }
}
