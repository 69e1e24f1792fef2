package com.dbw.postgres.wal.value;

import com.dbw.postgres.wal.log.Unreadable;

/** Does the work of one type's output function. */
@FunctionalInterface
public interface Decoder {
  /** Reads no value. */
  Decoder NONE =
      (bytes, at, length) -> {
        throw new Unreadable();
      };

  /** Returns the text of a value, which is given uncompressed and without its length header. */
  String text(byte[] bytes, int at, int length);
}
