package com.dbw.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.dbw.postgres.internal.sandbox.PostgresSandbox;
import com.dbw.spi.Sandbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The command that the demo offers for pasting. */
class ExampleCommandIT {

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void fitsAnIndentedLineOf80ColumnsAndRuns() throws Exception {
    try (Sandbox.Running shop = new PostgresSandbox().start()) {
      String command = shop.exampleCommand();
      assertThat(command.lines()).allMatch(line -> line.length() <= 78);

      assumeFalse(command.startsWith("psql "), "This server comes without psql");
      Process shell = new ProcessBuilder("sh", "-c", command).redirectErrorStream(true).start();
      assertThat(shell.inputReader().lines()).contains("UPDATE 4");
    }
  }
}
