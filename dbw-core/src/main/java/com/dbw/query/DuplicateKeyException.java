package com.dbw.query;

import com.dbw.DbwException;
import com.dbw.Row;

/** A query's key does not tell its rows apart. */
final class DuplicateKeyException extends DbwException {
  private static final long serialVersionUID = 1L;

  DuplicateKeyException(Row row) {
    super(
        "Query '%s' has several rows with the key %s. Choose a key that is unique."
            .formatted(row.table().name(), row.key()));
  }
}
