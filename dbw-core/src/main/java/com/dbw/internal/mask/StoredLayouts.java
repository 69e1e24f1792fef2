package com.dbw.internal.mask;

import com.dbw.DbwException;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.spi.AuditLog;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Reads the layouts that a database's triggers have seen, to learn of earlier renames. */
public final class StoredLayouts {
  /** The standard's class of errors for an object that is missing, or not for this user. */
  private static final String NO_ACCESS = "42";

  private StoredLayouts() {}

  /** For a source without a history of its own. */
  public static LayoutHistory history(ManagedLink link) {
    LayoutHistory history = new LayoutHistory();
    read(link).forEach(history::add);
    return history;
  }

  /** Like {@link #read(AuditLog)}, for a database that may have no triggers at all. */
  public static List<Table> read(ManagedLink link) {
    try {
      return read(link.connector().dialect().triggers(link).log());
    } catch (UsageException e) {
      return without(e, List.of());
    }
  }

  /**
   * Returns the layouts, or none if there is no history that this user may read. Any other failure
   * is thrown, since a mask would be lost with them.
   */
  public static List<Table> read(AuditLog log) {
    return ifReadable(log::layouts, List.of());
  }

  /** Like {@link #read(AuditLog)}, for the parents whose masks hold for a stored row. */
  public static Map<TableName, List<TableName>> ancestors(AuditLog log) {
    return ifReadable(log::ancestors, Map.of());
  }

  private static <T> T ifReadable(Supplier<T> query, T none) {
    try {
      return query.get();
    } catch (DatabaseException e) {
      if (e.reason() == Reason.NOT_INSTALLED
          || (e.getCause() instanceof SQLException cause
              && String.valueOf(cause.getSQLState()).startsWith(NO_ACCESS))) {
        return without(e, none);
      }
      throw e;
    }
  }

  private static <T> T without(DbwException reason, T none) {
    LoggerFactory.getLogger(StoredLayouts.class).debug("There is no history to ask", reason);
    return none;
  }
}
