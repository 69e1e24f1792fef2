package com.dbw.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ConsoleTest {
  /** Otherwise the first row lands on the line of the progress bar. */
  @Test
  void everyKindOfWriteIsAnnounced() throws IOException {
    Console console = new Console();
    AtomicInteger announced = new AtomicInteger();
    console.beforeOutput(announced::incrementAndGet);

    console.out().write(new byte[0]);
    console.out().write(new byte[0], 0, 0);
    console.print("");

    assertThat(announced).hasValue(3);
  }
}
