package com.dbw;

import org.jspecify.annotations.Nullable;

/**
 * A dialect or a driver is not on the class path. It is the cause of a {@link UsageException},
 * whose message ends with the {@link #remedy} for a build. A front end that has another way to load
 * jars can put its own in that place.
 */
public final class MissingJarException extends DbwException {
  private static final long serialVersionUID = 1L;

  private final String remedy;

  private MissingJarException(String message, String remedy, @Nullable Throwable cause) {
    super(message, cause);
    this.remedy = remedy;
  }

  /** Returns the error to throw. Problem and remedy are whole sentences. */
  public static UsageException of(String problem, String remedy, @Nullable Throwable cause) {
    return new UsageException(
        problem + " " + remedy, new MissingJarException(problem, remedy, cause));
  }

  public String remedy() {
    return remedy;
  }
}
