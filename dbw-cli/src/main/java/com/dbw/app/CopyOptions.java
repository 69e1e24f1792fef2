package com.dbw.app;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.copy.Copy;
import com.dbw.copy.EventSource;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the flags of {@code dbw copy}, and the environment variables that stand in for them. */
final class CopyOptions {
  private static final Flag TO = Flag.of("to", "URL", "The database that gets the events");
  private static final Flag TABLE = Flag.of("table", "NAME", "Its table; default events");
  private static final Flag FROM =
      Flag.of("from", "FILE|-|URL|actyx", "Foreign events, in place of a target");
  private static final Flag SUBSCRIBE =
      Flag.of("subscribe", "JSON", "Only events with this source, semantics or name");
  private static final Flag FROM_START =
      Flag.of("from-start", null, "Read all again, and add what the table lacks");
  private static final Flag RECORDS =
      Flag.of("max-batch-records", "N", "The most events in a batch; default 1024");
  private static final Flag SECONDS =
      Flag.of("max-batch-seconds", "N", "The longest wait for a batch to fill; default 1");
  private static final Flag ONE_OFF = new Flag("o", "one-off", null, "Stop when caught up");

  private static final String DEFAULT_SERVICE = "http://localhost:4454/api/";

  static final List<Flag> FLAGS =
      List.of(TO, TABLE, FROM, SUBSCRIBE, FROM_START, RECORDS, SECONDS, ONE_OFF);

  private final Arguments arguments;
  private final Map<String, String> environment;

  /** A value, and the flag or variable that gave it. */
  private record Given(String by, String text) {
    String matching(String pattern, String expected) {
      if (!text.strip().matches(pattern)) {
        throw new UsageException("%s takes %s, not '%s'.".formatted(by, expected, text));
      }
      return text.strip();
    }

    int count() {
      return Integer.parseInt(matching("0*[1-9]\\d{0,8}", "a whole number, 1 or more"));
    }

    int port() {
      if (count() > 0xFFFF) {
        throw new UsageException("%s takes a port up to 65535, not '%s'.".formatted(by, text));
      }
      return count();
    }

    Duration seconds() {
      String seconds = matching("\\d{1,9}|\\d{0,9}\\.\\d{1,9}", "seconds, such as 1 or 0.2");
      return Duration.ofNanos(new BigDecimal(seconds).movePointRight(9).longValue());
    }

    boolean isOn() {
      return matching("(?i)true|yes|1|false|no|0", "true or false").matches("(?i)true|yes|1");
    }
  }

  CopyOptions(Arguments arguments, Map<String, String> environment) {
    this.arguments = arguments;
    this.environment = environment;
  }

  Copy.Builder copy() {
    Copy.Builder copy = Copy.to(arguments.value(TO).map(this::at).orElseGet(this::destination));
    given(TABLE, "TABLE").map(Given::text).ifPresent(copy::table);
    given(RECORDS, "MAX_BATCH_RECORDS").map(Given::count).ifPresent(copy::maxBatchRecords);
    given(SECONDS, "MAX_BATCH_SECONDS").map(Given::seconds).ifPresent(copy::maxBatchTime);
    arguments.values(SUBSCRIBE).forEach(copy::subscribe);
    if (!arguments.has(SUBSCRIBE)) {
      text("SUBSCRIPTIONS").ifPresent(copy::subscribe);
    }
    if (fromStart()) {
      copy.fromStart();
    }
    return arguments.has(ONE_OFF) ? copy.oneOff() : copy;
  }

  private boolean fromStart() {
    return arguments.has(FROM_START) || variable("FROM_START").filter(Given::isOn).isPresent();
  }

  /** Returns nothing if the events are those of a target. */
  Optional<EventSource> foreignSource() {
    boolean hasTarget =
        !arguments.operands().isEmpty() || Flag.TARGETS.stream().anyMatch(arguments::has);
    return arguments
        .value(FROM)
        .map(this::source)
        .or(
            () ->
                text("AX_EVENT_SERVICE_URI").filter(url -> !hasTarget).map(url -> source("actyx")));
  }

  static String serviceUrl(Map<String, String> environment) {
    String url = environment.getOrDefault("AX_EVENT_SERVICE_URI", "");
    return url.isBlank() ? DEFAULT_SERVICE : url.strip();
  }

  private EventSource source(String from) {
    if (from.equals("-")) {
      return EventSource.stream(System.in, "standard input");
    } else if (from.equals("actyx")) {
      return EventSource.service(serviceUrl(environment));
    } else if (from.matches("(?is)https?://.*")) {
      return EventSource.service(from);
    } else if (from.contains("://") || from.startsWith("jdbc:")) {
      throw new UsageException(
          "--from takes a file or an http URL. Give a database's URL without --from.");
    }
    try {
      return EventSource.file(NativeText.path(from));
    } catch (InvalidPathException e) {
      throw new UsageException("--from takes a path that is valid here, not '" + from + "'.", e);
    }
  }

  /** The variables give the login that the URL leaves out. */
  private DatabaseConfig at(String url) {
    return DatabaseConfig.ofUrl(
        url, text("DB_USER").orElse(null), text("DB_PASSWORD").orElse(null));
  }

  private DatabaseConfig destination() {
    if (text("DB_NAME").isEmpty()) {
      throw new UsageException("Say where to copy: give --to URL, or set DB_HOST and DB_NAME.");
    }
    return new DatabaseConfig(
        text("DB_NAME").orElse(null),
        null,
        text("DB_HOST").orElse(null),
        variable("DB_PORT").map(Given::port).orElse(null),
        null,
        null,
        text("DB_USER").orElse(null),
        text("DB_PASSWORD").orElse(null),
        null);
  }

  private Optional<Given> given(Flag flag, String variable) {
    return arguments
        .value(flag)
        .map(text -> new Given(flag.toString(), text))
        .or(() -> variable(variable));
  }

  private Optional<Given> variable(String name) {
    return text(name).map(text -> new Given(name, text));
  }

  private Optional<String> text(String variable) {
    return Optional.ofNullable(environment.get(variable)).filter(text -> !text.isEmpty());
  }
}
