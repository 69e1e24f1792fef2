package com.dbw.internal.mask;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.mask.Aliases.Naming;
import com.dbw.spi.AuditLog;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.LoggerFactory;

/** What a database's trigger history knows of renames. */
public final class FormerNames {
  /** The standard's class of errors for an object that is missing, or not for this user. */
  private static final String NO_ACCESS = "42";

  private FormerNames() {}

  /** For a source without a history of its own: returns the names, if a mask needs them. */
  public static Aliases of(ColumnList masks, ManagedLink link) {
    Aliases aliases = new Aliases();
    if (!masks.isEmpty()) {
      read(link).forEach(aliases::note);
    }
    return aliases;
  }

  /** Like {@link #read(AuditLog)}, for a database that may have no triggers at all. */
  public static List<Naming> read(ManagedLink link) {
    try {
      return read(link.connector().dialect().triggers(link).log());
    } catch (UsageException e) {
      return none(e);
    }
  }

  /**
   * Returns the names, or none if there is no history that this user may read. Any other failure is
   * thrown, since a mask would be lost with the names.
   */
  public static List<Naming> read(AuditLog log) {
    try {
      return log.layouts().stream().map(Naming::of).toList();
    } catch (DatabaseException e) {
      if (e.reason() == Reason.NOT_INSTALLED
          || (e.getCause() instanceof SQLException cause
              && String.valueOf(cause.getSQLState()).startsWith(NO_ACCESS))) {
        return none(e);
      }
      throw e;
    }
  }

  private static List<Naming> none(DbwException reason) {
    LoggerFactory.getLogger(FormerNames.class).debug("There is no history to ask", reason);
    return List.of();
  }
}
