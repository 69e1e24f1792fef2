package com.dbw.postgres.internal.wal.log;

import java.util.OptionalLong;
import java.util.Set;

/** Where the files of a log are. */
public interface WalFiles extends AutoCloseable {
  /** Returns the files' names. */
  Set<String> names();

  /** Fills the start of an array, and returns how many bytes there were; -1 if the file is gone. */
  int read(String name, long offset, byte[] into, int length);

  /** Returns the position up to which the log is known to have been written, if that is known. */
  default OptionalLong end() {
    return OptionalLong.empty();
  }

  @Override
  default void close() {}
}
