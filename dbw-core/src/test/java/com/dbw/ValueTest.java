package com.dbw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueTest {
  private static final List<Consumer<Value>> CONVERSIONS =
      List.of(
          Value::asInt,
          Value::asLong,
          Value::asDecimal,
          Value::asDouble,
          Value::asBoolean,
          Value::asDate,
          Value::asTime,
          Value::asDateTime,
          Value::asInstant,
          Value::asUuid,
          Value::asBytes);

  @Test
  void numbersAreExact() {
    assertThat(text("7.00").asInt()).isEqualTo(7);
    assertThat(text("-9223372036854775808").asLong()).isEqualTo(Long.MIN_VALUE);
    assertThat(text("1.10").asDecimal()).hasToString("1.10");
    assertThat(text("1e+100").asDouble()).isEqualTo(1e100);
    assertThat(text("-Infinity").asDouble()).isEqualTo(Double.NEGATIVE_INFINITY);
    assertThat(text("NaN").asDouble()).isNaN();
  }

  @ParameterizedTest
  @ValueSource(strings = {"7.5", "2147483648", "NaN", ""})
  void anIntIsNeverRounded(String digits) {
    assertThatThrownBy(text(digits)::asInt).hasMessageContaining("is not an int");
  }

  @ParameterizedTest
  @CsvSource({"t,true", "true,true", "1,true", "f,false", "false,false", "0,false"})
  void booleans(String word, boolean expected) {
    assertThat(text(word).asBoolean()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-02 06:58:01.204+00",
        "2027-01-02 12:28:01.204+05:30",
        "2027-01-02 06:58:01.204 +00:00",
        "2027-01-02T06:58:01.204Z"
      })
  void instants(String time) {
    assertThat(text(time).asInstant()).isEqualTo(Instant.parse("2027-01-02T06:58:01.204Z"));
  }

  @Test
  void localTimesAreNotTakenForInstants() {
    assertThat(text("2027-01-02").asDate()).isEqualTo(LocalDate.of(2027, 1, 2));
    assertThat(text("06:58:01").asTime()).isEqualTo(LocalTime.of(6, 58, 1));
    Value local = text("2027-01-02 06:58:01");
    assertThat(local.asDateTime()).isEqualTo(LocalDateTime.of(2027, 1, 2, 6, 58, 1));
    assertThatThrownBy(local::asInstant).isInstanceOf(DbwException.class);
    assertThatThrownBy(text("2027-01-02 06:58:01+00")::asDateTime).isInstanceOf(DbwException.class);
  }

  @Test
  void bytesAndUuids() {
    assertThat(text("\\x00ff").asBytes()).containsExactly(0, -1);
    assertThat(text("\\x").asBytes()).isEmpty();
    UUID id = new UUID(1, 2);
    assertThat(text(id.toString()).asUuid()).isEqualTo(id);
  }

  @ParameterizedTest
  @ValueSource(strings = {"infinity", "30d", "1-2-3-4-5"})
  void textOfAnotherTypeIsNamed(String other) {
    for (Consumer<Value> conversion : CONVERSIONS) {
      assertThatThrownBy(() -> conversion.accept(text(other)))
          .isInstanceOf(DbwException.class)
          .hasMessageContaining(other);
    }
  }

  @ParameterizedTest
  @CsvSource({"NULL,is NULL", "UNKNOWN,not known", "MASKED,masked", "MASKED_CHANGED,masked"})
  void absentValuesSayWhy(Value.Absent value, String reason) {
    assertThat(value.isNull()).isEqualTo(reason.equals("is NULL"));
    assertThat(value.isUnknown()).isEqualTo(reason.equals("not known"));
    assertThat(value.isMasked()).isEqualTo(reason.equals("masked"));
    for (Consumer<Value> conversion : CONVERSIONS) {
      assertThatThrownBy(() -> conversion.accept(value)).hasMessageContaining(reason);
    }
  }

  private static Value text(String text) {
    return new Value.Text(text);
  }
}
