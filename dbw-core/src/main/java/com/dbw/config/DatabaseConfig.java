package com.dbw.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A config's {@code database} section, or a URL in that form. What was not given is null. */
public record DatabaseConfig(
    @Nullable String name,
    @Nullable String type,
    @Nullable String host,
    @Nullable Integer port,
    @Nullable String connectionString,
    @Nullable String schema,
    @Nullable String user,
    @Nullable String password,
    @Nullable Path driverPath) {

  /** Describes a database by a URL, which may hold the user and the password too. */
  public static DatabaseConfig ofUrl(String url, @Nullable String user, @Nullable String password) {
    return new DatabaseConfig(null, null, null, null, url, null, user, password, null);
  }

  /** Leaves out the password, and the connection string, which may hold one. */
  @Override
  public String toString() {
    return "DatabaseConfig[name=%s, type=%s, host=%s, user=%s]".formatted(name, type, host, user);
  }
}
