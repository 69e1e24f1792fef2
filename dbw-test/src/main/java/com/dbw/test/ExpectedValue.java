package com.dbw.test;

import com.dbw.Column;
import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.Value;
import com.dbw.render.JsonDocument;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiPredicate;
import org.assertj.core.api.Condition;
import org.jspecify.annotations.Nullable;

/**
 * A Java value that a column should hold.
 *
 * @param type the value's class, if it is one that suits only some columns
 * @param test throws for a value that is not of that type
 */
record ExpectedValue(
    String description, @Nullable Class<?> type, BiPredicate<Value, Column.Kind> test) {
  private static final int LONGEST_SHOWN = 200;

  /** Databases round to microseconds, and Java's clocks give nanoseconds. */
  private static final Duration RESOLUTION = Duration.ofNanos(1000);

  /** Throws for a type that no column could equal. */
  static ExpectedValue of(@Nullable Object wanted) {
    if (wanted == null) {
      return new ExpectedValue("NULL", null, (value, kind) -> value.isNull());
    } else if (wanted instanceof Value same) {
      return new ExpectedValue(
          show(same),
          same instanceof Value.Text ? String.class : null,
          (value, kind) ->
              (kind == Column.Kind.JSON
                      && value instanceof Value.Text
                      && same instanceof Value.Text)
                  ? isSameJson(value.asString(), same.asString())
                  : (value.isNull() || value instanceof Value.Text) && value.equals(same));
    } else if (wanted instanceof CharSequence || wanted instanceof Character) {
      return of(new Value.Text(wanted.toString()));
    } else if (wanted instanceof Enum<?> constant) {
      return of(constant.name());
    } else if (wanted instanceof byte[] bytes) {
      return new ExpectedValue(
          "\\x" + HexFormat.of().formatHex(bytes),
          byte[].class,
          (value, kind) -> Arrays.equals(value.asBytes(), bytes));
    }
    return new ExpectedValue(wanted.toString(), wanted.getClass(), comparison(wanted));
  }

  static ExpectedValue matching(Condition<? super Value> condition) {
    return new ExpectedValue(condition.toString(), null, (value, kind) -> condition.matches(value));
  }

  static boolean isSameJson(String one, String other) {
    JsonDocument first = JsonDocument.of(one).orElse(null);
    JsonDocument second = JsonDocument.of(other).orElse(null);
    return (first == null || second == null) ? one.equals(other) : first.meansTheSameAs(second);
  }

  private static String show(Value value) {
    return value instanceof Value.Text ? "'" + value + "'" : value.toString();
  }

  /** Says how a value falls short, as the words after "is"; or nothing if it matches. */
  Optional<String> miss(Value value, Column column) {
    boolean isText = column.kind() == Column.Kind.TEXT || column.kind() == Column.Kind.JSON;
    boolean suits =
        isText
            ? !(type != null && Number.class.isAssignableFrom(type)) && type != Boolean.class
            : type != String.class;
    try {
      if (test.test(value, column.kind())) {
        return Optional.empty();
      }
    } catch (DbwException e) {
      suits = false; // NULL, masked, not known, or of another type
    }
    if (value.isMasked() || value.isUnknown()) {
      return Optional.of((value.isMasked() ? "masked" : "not known") + ", and so equals nothing");
    }
    String text = isText ? show(value) : value.toString();
    return Optional.of(
        (text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text)
            + ", not "
            + description
            + (suits || type == null || value.isNull()
                ? ""
                : " (comparing %s with %s)".formatted(column.type(), type.getSimpleName())));
  }

  @Override
  public String toString() {
    return description;
  }

  private static BiPredicate<Value, Column.Kind> comparison(Object wanted) {
    if (wanted instanceof Number number) {
      return (value, kind) -> kind == Column.Kind.NUMBER && isSameNumber(value, number);
    } else if (wanted instanceof Boolean flag) {
      return (value, kind) -> kind != Column.Kind.TEXT && value.asBoolean() == flag;
    } else if (wanted instanceof UUID) {
      return (value, kind) -> value.asUuid().equals(wanted);
    } else if (wanted instanceof LocalDate) {
      return (value, kind) -> value.asDate().equals(wanted);
    } else if (wanted instanceof LocalTime time) {
      return (value, kind) -> isSameTime(value.asTime(), time);
    } else if (wanted instanceof LocalDateTime time) {
      return (value, kind) -> isSameTime(value.asDateTime(), time);
    } else if (wanted instanceof Instant
        || wanted instanceof OffsetDateTime
        || wanted instanceof ZonedDateTime) {
      return (value, kind) -> isSameTime(value.asInstant(), Instant.from((Temporal) wanted));
    }
    throw new UsageException(
        ("A column cannot be compared with a %s. Give a string, number, boolean, enum, UUID, byte"
                + " array, java.time value or null, or use matching(column, condition).")
            .formatted(wanted.getClass().getName()));
  }

  private static boolean isSameNumber(Value value, Number number) {
    boolean binary = number instanceof Double || number instanceof Float;
    if (binary && !Double.isFinite(number.doubleValue())) {
      return value.asString().equals(number.toString());
    }
    // By digits, so that 0.1f equals the database's 0.1.
    return value.asDecimal().compareTo(new BigDecimal(number.toString())) == 0;
  }

  private static boolean isSameTime(Temporal one, Temporal other) {
    return Duration.between(one, other).abs().compareTo(RESOLUTION) < 0;
  }
}
