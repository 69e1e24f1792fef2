package com.dbw.config;

import com.dbw.UsageException;
import java.nio.file.Path;
import java.util.regex.Pattern;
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

  /** Drivers pass over a parameter that they do not know, so this one would hide nothing. */
  private static final Pattern MASK_PARAMETER = Pattern.compile("(?i)[?&;]mask(s|_?columns)?=");

  public DatabaseConfig {
    if (connectionString != null && MASK_PARAMETER.matcher(connectionString).find()) {
      throw new UsageException(
          "A mask cannot be a parameter of the database's URL. Give it with --mask, maskColumns"
              + " or mask(...).");
    }
  }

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
