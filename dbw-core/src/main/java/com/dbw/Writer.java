package com.dbw;

import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Who made a change, as far as the database can tell. A fact that it does not have is null.
 *
 * @param user the role that logged in
 * @param app the connection's application name
 * @param client the address that the connection came from. It is null for the server's own machine,
 *     which one program may reach by a Unix socket, by 127.0.0.1 and by ::1
 */
public record Writer(@Nullable String user, @Nullable String app, @Nullable String client) {
  /** The application name under which {@link Watcher#undo} writes. */
  public static final String DBW = "dbw";

  private static final Pattern LOOPBACK = Pattern.compile("(::ffff:)?127(\\.\\d+){3}|::1");

  public Writer {
    app = "".equals(app) ? null : app;
    client = client == null || LOOPBACK.matcher(client).matches() ? null : client;
  }

  /** Returns who made a transaction. */
  public static Writer of(Transaction transaction) {
    return new Writer(transaction.user(), transaction.app(), transaction.client());
  }

  /** Returns this writer under another application name. */
  public Writer withApp(@Nullable String name) {
    return new Writer(user, name, client);
  }

  @Override
  public String toString() {
    if (user == null && app == null && client == null) {
      return "an unknown writer, as of the rows found in a new table";
    }
    return "user %s, app %s, from %s"
        .formatted(
            user,
            Objects.requireNonNullElse(app, "unnamed"),
            Objects.requireNonNullElse(client, "the server's machine"));
  }
}
