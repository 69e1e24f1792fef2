package com.dbw.internal.source.query;

import com.dbw.DbwException;
import com.dbw.Row;
import com.dbw.config.Query;

/** A query's key does not tell its rows apart. */
final class DuplicateKeyException extends DbwException {
  private static final long serialVersionUID = 1L;

  DuplicateKeyException(Query query, Row row) {
    super(
        "%s has several rows with the key %s. Choose a key that is unique."
            .formatted(query.title(), row.key()));
  }
}
