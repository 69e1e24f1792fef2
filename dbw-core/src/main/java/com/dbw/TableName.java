package com.dbw;

import org.jspecify.annotations.Nullable;

/**
 * A table's name as the database stores it, without quotes.
 *
 * @param schema null where the source has no schemas
 */
public record TableName(@Nullable String schema, String name) {
  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }
}
