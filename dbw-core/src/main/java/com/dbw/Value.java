package com.dbw;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One column of one row: the database's canonical text, or the reason why there is none.
 *
 * <p>The {@code as…} methods convert the text on request. Each throws {@link DbwException} when
 * there is no text, NULL included, or when the text is not of that type.
 */
public sealed interface Value {

  /** A value in the database's canonical text: ISO dates, UTC, bytes as {@code \x} and hex. */
  record Text(String text) implements Value {
    @Override
    public String asString() {
      return text;
    }

    // Written by hand: a record's generated equals and hashCode add 20 ms to the CLI's start.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Text that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** A value without text. */
  enum Absent implements Value {
    /** SQL NULL. */
    NULL,
    /** The source could not see or store the value. */
    UNKNOWN,
    /**
     * Unknown too, but undo and redo can do without it: an update left it as it was, or the
     * database computes it.
     */
    UNNEEDED,
    /** Hidden by a mask. */
    MASKED,
    /** Hidden by a mask, in the new row of an update that changed it. */
    MASKED_CHANGED;

    @Override
    public String asString() {
      throw new DbwException(
          switch (this) {
            case NULL -> "The value is NULL. Check isNull() first.";
            case UNKNOWN, UNNEEDED ->
                "The value is not known: the source could not see or store it.";
            case MASKED, MASKED_CHANGED -> "The value is masked. Remove the mask to read it.";
          });
    }
  }

  /** Returns the canonical text. */
  String asString();

  default boolean isNull() {
    return this == Absent.NULL;
  }

  default boolean isUnknown() {
    return this == Absent.UNKNOWN || this == Absent.UNNEEDED;
  }

  default boolean isMasked() {
    return this == Absent.MASKED || this == Absent.MASKED_CHANGED;
  }

  default int asInt() {
    return as("an int", text -> new BigDecimal(text).intValueExact());
  }

  default long asLong() {
    return as("a long", text -> new BigDecimal(text).longValueExact());
  }

  default BigDecimal asDecimal() {
    return as("a decimal", BigDecimal::new);
  }

  default double asDouble() {
    // Double's own parser would take "30d" for 30.
    return as(
        "a double",
        text ->
            text.endsWith("Infinity") || text.equals("NaN") || text.equals("-0")
                ? Double.parseDouble(text)
                : new BigDecimal(text).doubleValue());
  }

  default boolean asBoolean() {
    return switch (asString()) {
      case "t", "true", "1" -> true;
      case "f", "false", "0" -> false;
      default -> throw new DbwException("'" + this + "' is not a boolean. Use asString().");
    };
  }

  default LocalDate asDate() {
    return as("a date", LocalDate::parse);
  }

  default LocalTime asTime() {
    return as("a time", LocalTime::parse);
  }

  /** Reads a timestamp without time zone. */
  default LocalDateTime asDateTime() {
    return as("a timestamp without time zone", text -> LocalDateTime.parse(text.replace(' ', 'T')));
  }

  /** Reads a timestamp with time zone. */
  default Instant asInstant() {
    return as(
        "a timestamp with time zone",
        // A region in brackets may follow the offset, which alone decides.
        text ->
            OffsetDateTime.parse(text.replaceFirst(" ", "T").replaceAll(" |\\[.*]$", ""))
                .toInstant());
  }

  default UUID asUuid() {
    // UUID's own parser would take "1-2-3-4-5".
    return as("a UUID", text -> UUID.fromString(text.length() == 36 ? text : ""));
  }

  default byte[] asBytes() {
    return as("binary", text -> HexFormat.of().parseHex(text.replaceFirst("^\\\\x", "")));
  }

  private <T> T as(String type, Function<String, T> parser) {
    try {
      return parser.apply(asString());
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new DbwException("'" + this + "' is not " + type + ". Use asString().", e);
    }
  }
}
