package com.dbw.oracle;

import java.util.List;

/**
 * A value of one type on its whole way.
 *
 * @param declared the type in CREATE TABLE
 * @param listed the type in the dictionary
 * @param field what package dbw_capture is expected to write
 * @param text what dbw shows
 */
record Sample(String declared, String listed, String field, String text) {
  static final List<Sample> ALL =
      List.of(
          of("NUMBER", "-.5", "-0.5"),
          of("NUMBER", "1.5E+70", "15" + "0".repeat(69)),
          of("NUMBER", "12345678901234567890123456789012345678"),
          of("FLOAT", "100"),
          of("BINARY_FLOAT", "3FC00000", "1.5"),
          of("BINARY_DOUBLE", "3FB999999999999A", "0.1"),
          of("BINARY_DOUBLE", "FFF0000000000000", "-Infinity"),
          of("BINARY_DOUBLE", "7FF8000000000000", "NaN"),
          new Sample("VARCHAR2(50)", "VARCHAR2", "it's &x \\ ", "it's &x \\ "),
          new Sample("VARCHAR2(50)", "VARCHAR2", "a\n/\n😀'\\", "a\n/\n😀'\\"),
          new Sample("CHAR(3)", "CHAR", "a  ", "a  "),
          new Sample("NVARCHAR2(9)", "NVARCHAR2", "017CD83DDE00", "ż😀"),
          of("DATE", " 2024-01-31 09:26:50", "2024-01-31 09:26:50"),
          of("DATE", "-0044-03-15 00:00:00", "0044-03-15 00:00:00 BC"),
          of("TIMESTAMP(9)", " 2024-01-31 09:26:50.100000001", "2024-01-31 09:26:50.100000001"),
          of("TIMESTAMP(6)", " 2024-01-31 09:26:50.000000000", "2024-01-31 09:26:50"),
          of(
              "TIMESTAMP(6) WITH TIME ZONE",
              " 2024-01-31 09:26:50.120000000 -05:30 -05:30",
              "2024-01-31 09:26:50.12-05:30"),
          of(
              "TIMESTAMP(6) WITH TIME ZONE",
              " 2024-10-27 02:30:00.000000000 +02:00 CET",
              "2024-10-27 02:30:00+02:00[CET]"),
          of(
              "TIMESTAMP(6) WITH LOCAL TIME ZONE",
              " 2024-01-31 09:26:50.500000000",
              "2024-01-31 09:26:50.5+00"),
          of("INTERVAL YEAR(4) TO MONTH", "-1478", "-123-2"),
          of("INTERVAL DAY(3) TO SECOND(6)", "93784.5", "+1 02:03:04.5"),
          of("INTERVAL DAY(3) TO SECOND(6)", "-.25", "-0 00:00:00.25"),
          new Sample("RAW(9)", "RAW", "00FF", "\\x00ff"),
          of("BLOB", "CAFE", "\\xcafe"),
          of("BLOB", "", "\\x"),
          of("CLOB", "x".repeat(299) + "😀y"),
          of("CLOB", ""),
          of("NCLOB", "017C", "ż"),
          of("ROWID", "AAAR3sAAEAAAACXAAA"));

  private static Sample of(String type, String text) {
    return of(type, text, text);
  }

  private static Sample of(String type, String field, String text) {
    return new Sample(type, type, field, text);
  }

  OracleType type() {
    return OracleType.of(listed);
  }

  String literal() {
    return Literals.of(type(), text);
  }
}
