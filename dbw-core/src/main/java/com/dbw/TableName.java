package com.dbw;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A table's name as the database stores it, without quotes.
 *
 * @param schema null where the source has no schemas
 */
public record TableName(@Nullable String schema, String name) {
  // Written by hand: a record's generated equals and hashCode add 20 ms to the CLI's start.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableName that
        && name.equals(that.name)
        && Objects.equals(schema, that.schema);
  }

  @Override
  public int hashCode() {
    return 31 * Objects.hashCode(schema) + name.hashCode();
  }

  @Override
  public String toString() {
    return schema == null ? name : schema + "." + name;
  }
}
