package com.dbw.h2;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.portable.Sql;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the catalog only after DDL, since H2 takes milliseconds to build each of its views. */
final class CatalogCache {
  /** ALTER TABLE fills such a copy, drops the table, and gives the copy its name. */
  private static final Pattern COPY = Pattern.compile("(?s).*_COPY_\\d+_\\d+");

  private static final int MOST_READINGS = 20;
  private static final Duration PAUSE = Duration.ofMillis(20);

  private final Sql sql;
  private @Nullable H2Catalog catalog;
  private Optional<String> version = Optional.empty();
  private String digest = "";

  /** An answer of {@code Functions.changes}. */
  record Changes(String version, long moment, List<String> triggers) {}

  CatalogCache(Sql sql) {
    this.sql = sql;
  }

  /** Returns nothing where dbw is not installed. */
  Optional<Changes> changesSince(long moment) {
    try {
      return sql.first(
          "SELECT dbw.dbw_changes(?)",
          row -> {
            List<String> all =
                Arrays.stream((Object[]) row.getArray(1).getArray()).map(String::valueOf).toList();
            return new Changes(all.get(0), Long.parseLong(all.get(1)), all.subList(2, all.size()));
          },
          moment);
    } catch (DatabaseException e) {
      if (e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Optional<String> version() {
    return changesSince(Long.MAX_VALUE).map(Changes::version);
  }

  /** Returns the catalog as it is now. The instance stays the same until there is DDL. */
  H2Catalog get() {
    Optional<String> before = version();
    if (catalog != null && before.isPresent() && before.equals(version)) {
      return catalog;
    }
    for (int reading = 1; ; reading++) {
      H2Catalog read = H2Catalog.read(sql);
      Optional<String> after = version();
      boolean isSettled =
          before.equals(after)
              && read.relations().keySet().stream()
                  .noneMatch(n -> COPY.matcher(n.name()).matches());
      if (isSettled || reading == MOST_READINGS) {
        catalog = read;
        version = before;
        digest = UUID.nameUUIDFromBytes(read.relations().toString().getBytes(UTF_8)).toString();
        return read;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
      before = version();
    }
  }

  /** Returns a text that stands for the tables and triggers of the last {@link #get}. */
  String digest() {
    return digest;
  }
}
