package com.dbw.internal.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.config.ChecksumCache;
import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Installation.Watch;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What one watch asks of a database.
 *
 * @param schema where unqualified tables are; null for all user schemas
 * @param columns those that the user named, to point out misspelt ones
 * @param removes whether a table that leaves the list is to lose its triggers
 */
public record WatchSpec(
    Watch watch,
    TableList tables,
    @Nullable String schema,
    ColumnList columns,
    boolean removes,
    @Nullable Long historyLimit) {

  /** A transient watch is new each time, and ends with this process. Others are known again. */
  public static WatchSpec of(
      Target target, Endpoint endpoint, ColumnList columns, boolean isTransient) {
    Path file = target.file();
    String who = who();
    String label = file != null ? ChecksumCache.identity(file) : "a URL";
    Watch watch =
        isTransient
            ? new Watch(
                UUID.randomUUID().toString(), "a Watcher", who, ProcessHandle.current().pid())
            : new Watch(digest(List.of(label, who)), label, who, null);
    String schema = schemaOf(target, endpoint);
    return new WatchSpec(
        watch, target.tables(), schema, columns, file != null, target.historyLimit());
  }

  /** Returns where a target's unqualified tables are; null for all user schemas. */
  public static @Nullable String schemaOf(Target target, Endpoint endpoint) {
    boolean allSchemas = target.file() == null && target.database().schema() == null;
    return allSchemas ? null : endpoint.defaultSchema();
  }

  /** Each run is a watch of its own, also when two have the same config. */
  public static WatchSpec ofRun(Target target, Endpoint endpoint, ColumnList columns) {
    WatchSpec lasting = of(target, endpoint, columns, false);
    Watch run =
        new Watch(
            UUID.randomUUID().toString(),
            lasting.watch.label(),
            lasting.watch.who(),
            ProcessHandle.current().pid());
    return new WatchSpec(run, lasting.tables, lasting.schema, columns, false, lasting.historyLimit);
  }

  WatchSpec withWatch(Watch other) {
    return new WatchSpec(other, tables, schema, columns, false, historyLimit);
  }

  /** Returns a checksum of all that a plan depends on. No password is part of it. */
  public String checksum() {
    return digest(
        List.of(
            tables.entries().stream()
                .map(entry -> List.of(entry.text(), entry.excludes(), entry.regex()))
                .toList(),
            Objects.toString(schema, ""),
            columns.entries(),
            String.valueOf(historyLimit)));
  }

  private static String digest(List<?> parts) {
    return UUID.nameUUIDFromBytes(parts.toString().getBytes(UTF_8)).toString();
  }

  private static String who() {
    String user = System.getProperty("user.name");
    try {
      return user + "@" + InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      // The message starts with the name that could not be resolved.
      return user + "@" + String.valueOf(e.getMessage()).replaceFirst("(?s):.*", "");
    }
  }
}
