package com.dbw.render.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.regex.Matcher;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StableTimesTest {
  /** It is 11:00 in Berlin, where summer time begins on 28 March. */
  private static final Instant AT = Instant.parse("2027-03-20T10:00:00.2Z");

  @ParameterizedTest
  @CsvSource({
    "2027-04-03 11:00:00, <now+14d>",
    "2027-04-03 10:00:00, <now+14d>",
    "2027-04-03 09:00:00+00, <now+14d>",
    "2027-04-03 10:00:00+00, <now+14d>",
    "2027-03-21 10:00:00, <now+1d>",
    "2027-03-21 09:00:00+00, <now+23h>",
    "2027-03-20 11:15:03, <now+15m>",
    "2027-04-03 08:00:00+00,",
    "2027-03-19 10:00:00+00,",
    "2029-03-20 10:00:00+00,"
  })
  void aDistanceHasOneNameInEverySeasonAndZone(String value, String name) {
    Matcher time = StableTimes.TIME.matcher(value);

    assertThat(time.matches()).isTrue();
    assertThat(new StableTimes(AT, ZoneId.of("Europe/Berlin")).name(time, AT, true))
        .isEqualTo(name);
  }
}
