package com.dbw.postgres.internal.wal.value;

import com.dbw.postgres.internal.wal.log.UndecodableException;

/** Does the work of one type's output function. */
@FunctionalInterface
public interface ValueDecoder {
  /** Reads no value. */
  ValueDecoder NONE =
      (bytes, at, length) -> {
        throw new UndecodableException();
      };

  /** Returns the text of a value, which is given uncompressed and without its length header. */
  String text(byte[] bytes, int at, int length);
}
