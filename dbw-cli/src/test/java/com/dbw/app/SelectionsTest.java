package com.dbw.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Selection;
import com.dbw.internal.text.Moments;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class SelectionsTest {

  @Test
  void readsEachForm() {
    assertThat(of("-l30m")).isEqualTo(new Selection.Recent(Duration.ofMinutes(30)));
    assertThat(of("--latest-changes", "3")).isEqualTo(new Selection.Latest(3));
    assertThat(of("--since", "7")).isEqualTo(new Selection.SinceNo(7));
    assertThat(of("--since=before import")).isEqualTo(new Selection.SinceMark("before import"));
    assertThat(of("--no", "17")).isEqualTo(new Selection.Numbers(17, 17));
    assertThat(of("--no", "17..")).isEqualTo(new Selection.Numbers(17, Long.MAX_VALUE));
  }

  @Test
  void readsTimesAsTheFormatsWriteThem() {
    Instant local =
        LocalDateTime.parse("2027-01-02T06:58:01.204").atZone(ZoneId.systemDefault()).toInstant();

    assertThat(Moments.time("02-01-2027 06:58:01.204")).contains(local);
    assertThat(Moments.time("2027-01-02 06:58:01.204")).contains(local);
    assertThat(Moments.time("2027-01-02T06:58:01.204113Z"))
        .contains(Instant.parse("2027-01-02T06:58:01.204113Z"));
    assertThat(Moments.time("2027-01-02 07:58+01")).contains(Instant.parse("2027-01-02T06:58:00Z"));
    assertThat(Moments.time("6:58")).isPresent();
    assertThat(Moments.time("25:00")).isEmpty();
  }

  private static Selection of(String... args) {
    return Selections.of(Arguments.parse(List.of(args), Dbw.COMMANDS)).orElseThrow();
  }
}
