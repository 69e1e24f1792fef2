package com.dbw.render;

import static com.dbw.render.Fixtures.SHOP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Timeline;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LogFormatTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final LogFormat log = LogFormat.text(out, Style.plain());

  @Test
  void gapsInARowThatDifferOnlyInTheirTimesAreCounted() {
    gap("t1 off until 2027-01-04 10:00:01.000.");
    gap("t1 off until 2027-01-04 10:00:02.000.");
    gap("t1 off until 2027-01-04 10:00:03.000.");
    gap("t2 off until 2027-01-04 10:00:04.000.");
    log.entry(SHOP, new Timeline.MarkEntry("start", 0, Instant.EPOCH));
    gap("t2 off until 2027-01-04 10:00:05.000.");
    gap("t2 off until now.");
    log.flush();

    assertThat(out.toString(UTF_8).lines().map(line -> line.split(" \\| ", 3)[2]))
        .containsExactly(
            "t1 off until 2027-01-04 10:00:01.000.",
            "2 more like that. The last: t1 off until 2027-01-04 10:00:03.000.",
            "t2 off until 2027-01-04 10:00:04.000.",
            "start",
            "t2 off until 2027-01-04 10:00:05.000.",
            "t2 off until now.");
  }

  private void gap(String message) {
    log.entry(
        SHOP,
        new Timeline.NoticeEntry(0, Notice.now(SHOP, Notice.Cause.TRIGGERS_OFF, null, message)));
  }
}
