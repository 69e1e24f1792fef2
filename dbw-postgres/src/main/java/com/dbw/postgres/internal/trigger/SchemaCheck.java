package com.dbw.postgres.internal.trigger;

import com.dbw.DbwException;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Resources;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;

/** Finds out what state schema dbw is in, and whether this role may work with it. */
final class SchemaCheck {
  private final Sql sql;
  private final Scripts scripts;

  SchemaCheck(Sql sql, Scripts scripts) {
    this.sql = sql;
    this.scripts = scripts;
  }

  /**
   * What a check has found.
   *
   * @param isOutdated whether the schema has an older format, which makes it {@code DAMAGED}
   */
  record Result(State state, boolean isOutdated) {}

  /**
   * Checks the schema.
   *
   * @throws DbwException if the schema is another role's, or another version's
   */
  Result run() {
    return sql.one(
        Resources.text(SchemaCheck.class, "check.sql"),
        this::readResult,
        Stream.concat(scripts.tables().stream(), scripts.indexesAndSequences().stream())
            .toArray(String[]::new),
        scripts.functions().toArray(String[]::new));
  }

  /** Throws if installing here would fail, or would get in the application's way. */
  void requireInstallable() {
    String obstacle =
        sql.one(
            Resources.text(SchemaCheck.class, "installable.sql"),
            row -> String.valueOf(row.getString(1)));
    if (!obstacle.isEmpty()) {
      throw new DbwException(obstacle);
    }
  }

  private Result readResult(ResultSet row) throws SQLException {
    String restorer = row.getString("restorer");
    if (restorer != null) {
      throw new DatabaseException(
          Reason.UNAVAILABLE,
          "Schema dbw is incomplete, and %s may be restoring it. Let it finish."
              .formatted(restorer),
          null);
    } else if (!row.getBoolean("present")) {
      return new Result(State.ABSENT, false);
    } else if (!row.getBoolean("member")) {
      throw new DbwException(
          ("Schema dbw belongs to role %1$s, and only its members may see the changes. Ask for:"
                  + " GRANT %1$s TO %2$s;")
              .formatted(row.getString("owner"), row.getString("me")));
    }
    int version = row.getInt("version");
    if (version > Scripts.FORMAT_VERSION) {
      throw new DbwException(
          "Schema dbw has format %d, and this dbw knows formats up to %d. Use a newer dbw."
              .formatted(version, Scripts.FORMAT_VERSION));
    }
    boolean sound = version == Scripts.FORMAT_VERSION && row.getBoolean("sound");
    // Version 0 means that the function which holds it was dropped.
    return new Result(
        sound ? State.SOUND : State.DAMAGED, version > 0 && version < Scripts.FORMAT_VERSION);
  }
}
