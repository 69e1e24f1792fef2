package com.dbw.oracle;

import com.dbw.Column;

/** The families of column types, and how a trigger puts each into an image. */
enum OracleType {
  NUMBER("put_number(%s, %s)"),
  BINARY_FLOAT("put_float(%s, %s)"),
  BINARY_DOUBLE("put_double(%s, %s)"),
  TEXT("put_text(%s, %s)"),
  NATIONAL_TEXT("put_ntext(%s, %s)"),
  DATE("put_date(%s, %s)"),
  TIMESTAMP("put_timestamp(%s, %s)"),
  ZONED("put_zoned(%s, %s)"),
  LOCAL_ZONED("put_utc(%s, %s)"),
  MONTHS("put_months(%s, %s)"),
  SECONDS("put_seconds(%s, %s)"),
  RAW("put_raw(%s, %s)"),
  BLOB("put_blob(%s, %s)"),
  CLOB("put_clob(%s, %s)"),
  NCLOB("put_nclob(%s, %s)"),
  ROWID("put_text(%s, ROWIDTOCHAR(%s))"),
  UROWID("put_text(%s, %s)"),
  XML("put_clob(%1$s, CASE WHEN %2$s IS NOT NULL THEN %2$s.getClobVal() END)"),
  JSON("put_clob(%s, JSON_SERIALIZE(%s RETURNING CLOB))"),
  BOOLEAN("put_text(%1$s, CASE WHEN %2$s THEN 'true' WHEN NOT %2$s THEN 'false' END)"),
  /** LONG, which a trigger may not name, objects, collections, BFILE, VECTOR and the like. */
  OTHER("put_unknown(%s)");

  private final String call;

  OracleType(String call) {
    this.call = call;
  }

  /** Takes a type as the dictionary spells it, such as {@code TIMESTAMP(6) WITH TIME ZONE}. */
  static OracleType of(String type) {
    int open = type.indexOf('(');
    return switch (open < 0 ? type : type.substring(0, open)) {
      case "NUMBER", "FLOAT" -> NUMBER;
      case "BINARY_FLOAT" -> BINARY_FLOAT;
      case "BINARY_DOUBLE" -> BINARY_DOUBLE;
      case "VARCHAR2", "CHAR" -> TEXT;
      case "NVARCHAR2", "NCHAR" -> NATIONAL_TEXT;
      case "DATE" -> DATE;
      case "TIMESTAMP" ->
          type.endsWith("LOCAL TIME ZONE")
              ? LOCAL_ZONED
              : type.endsWith("ZONE") ? ZONED : TIMESTAMP;
      case "INTERVAL YEAR" -> MONTHS;
      case "INTERVAL DAY" -> SECONDS;
      case "RAW" -> RAW;
      case "BLOB" -> BLOB;
      case "CLOB" -> CLOB;
      case "NCLOB" -> NCLOB;
      case "ROWID" -> ROWID;
      case "UROWID" -> UROWID;
      case "XMLTYPE" -> XML;
      case "JSON" -> JSON;
      case "BOOLEAN" -> BOOLEAN;
      default -> OTHER;
    };
  }

  static Column column(String name, String type) {
    return new Column(
        name,
        type,
        switch (of(type)) {
          case NUMBER, BINARY_FLOAT, BINARY_DOUBLE -> Column.Kind.NUMBER;
          case BOOLEAN -> Column.Kind.BOOLEAN;
          case JSON -> Column.Kind.JSON;
          default -> Column.Kind.TEXT;
        });
  }

  /** Returns the call of package dbw_capture that adds a value to an image. */
  String call(String image, String value) {
    return "dbw_capture." + call.formatted(image, value) + ";";
  }

  /** Tells whether some versions or kinds of storage may not let a trigger read it this way. */
  boolean isDoubtful() {
    return switch (this) {
      case LOCAL_ZONED, BLOB, CLOB, NCLOB, UROWID, XML, JSON, BOOLEAN -> true;
      default -> false;
    };
  }
}
