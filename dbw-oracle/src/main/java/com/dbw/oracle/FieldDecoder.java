package com.dbw.oracle;

import static java.nio.charset.StandardCharsets.UTF_16BE;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns what package dbw_capture writes into canonical text. */
final class FieldDecoder {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?<sign>[ +-]?)(?<time>\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d)"
              + "(?:\\.(?<fraction>\\d*?)0*)?(?: (?<offset>[+-]\\d\\d:\\d\\d) (?<region>\\S+) *)?");
  private static final BigDecimal MINUTE = BigDecimal.valueOf(60);

  private FieldDecoder() {}

  /** Throws {@link IllegalArgumentException} if the field is damaged. */
  static String text(OracleType type, String field) {
    return switch (type) {
      case NUMBER -> number(field);
      case BINARY_FLOAT -> Float.toString(Float.intBitsToFloat(HexFormat.fromHexDigits(field)));
      case BINARY_DOUBLE ->
          Double.toString(Double.longBitsToDouble(HexFormat.fromHexDigitsToLong(field)));
      case NATIONAL_TEXT, NCLOB -> new String(HexFormat.of().parseHex(field), UTF_16BE);
      case DATE, TIMESTAMP, ZONED -> moment(field, "");
      case LOCAL_ZONED -> moment(field, "+00");
      case MONTHS -> months(Long.parseLong(field));
      case SECONDS -> seconds(new BigDecimal(field));
      case RAW, BLOB -> "\\x" + field.toLowerCase(Locale.ROOT);
      case TEXT, CLOB, ROWID, UROWID, XML, JSON, BOOLEAN, OTHER -> field;
    };
  }

  /** TM9 leaves out the zero of 0.5, and turns scientific beyond 64 characters. */
  private static String number(String field) {
    return switch (field) {
      case "~" -> "Infinity";
      case "-~" -> "-Infinity";
      default -> new BigDecimal(field).stripTrailingZeros().toPlainString();
    };
  }

  /** It stays text, since Oracle's calendar is Julian before 1582 and Java's is not. */
  private static String moment(String field, String zone) {
    Matcher parts = MOMENT.matcher(field);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Not a time.");
    }
    StringBuilder text = new StringBuilder(parts.group("time"));
    String fraction = parts.group("fraction");
    if (fraction != null && !fraction.isEmpty()) {
      text.append('.').append(fraction);
    }
    String offset = parts.group("offset");
    text.append(offset == null ? zone : offset);
    if (offset != null && Character.isLetter(parts.group("region").charAt(0))) {
      text.append('[').append(parts.group("region")).append(']');
    }
    return text + (parts.group("sign").equals("-") ? " BC" : "");
  }

  private static String months(long total) {
    return (total < 0 ? "-" : "+") + Math.abs(total / 12) + "-" + Math.abs(total % 12);
  }

  private static String seconds(BigDecimal total) {
    BigDecimal[] split = total.abs().divideAndRemainder(MINUTE);
    long minutes = split[0].longValue();
    return String.format(
        Locale.ROOT,
        "%s%d %02d:%02d:%s%s",
        total.signum() < 0 ? "-" : "+",
        minutes / (24 * 60),
        minutes / 60 % 24,
        minutes % 60,
        split[1].intValue() < 10 ? "0" : "",
        split[1].stripTrailingZeros().toPlainString());
  }
}
