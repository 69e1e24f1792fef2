package com.dbw.postgres.sql;

import com.dbw.Column;

/** What PostgreSQL's types mean for the model. */
public final class Types {
  private Types() {}

  /** Describes a column, given its base type's name as {@code regtype} writes it. */
  public static Column column(String name, String baseType) {
    Column.Kind kind =
        switch (baseType) {
          case "smallint", "integer", "bigint", "numeric", "real", "double precision" ->
              Column.Kind.NUMBER;
          case "boolean" -> Column.Kind.BOOLEAN;
          case "json", "jsonb" -> Column.Kind.JSON;
          default -> Column.Kind.TEXT;
        };
    return new Column(name, baseType, kind);
  }
}
