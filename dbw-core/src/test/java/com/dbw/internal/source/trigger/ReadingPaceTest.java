package com.dbw.internal.source.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadingPaceTest {
  @ParameterizedTest
  @CsvSource({
    "1, 3, false",
    "12, 3, true",
    "12, 21, true",
    "0, 21, false",
    "12, 1000, false",
    "-500, 3, false"
  })
  void pausesOnlyAtAHighRate(long operations, long millis, boolean busy) throws Exception {
    ReadingPace pace = new ReadingPace(0);

    pace.found(operations, Duration.ofMillis(millis).toNanos());

    assertThat(pace.pauseIfBusy(Duration.ZERO)).isEqualTo(busy);
  }
}
