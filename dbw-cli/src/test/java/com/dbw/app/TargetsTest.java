package com.dbw.app;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetsTest {
  @ParameterizedTest
  @CsvSource({
    "log film, A table goes after -t. A mark goes after --since. See 'dbw log --help'.",
    "purge shop, is not a URL or a YAML file. See 'dbw purge --help'.",
    "logs, Did you mean 'log'?"
  })
  void aStrayWordGetsTheAdviceThatFitsItsCommand(String line, String advice) {
    Arguments arguments = Arguments.parse(List.of(line.split(" ")), Dbw.COMMANDS);

    assertThatThrownBy(() -> new Targets(arguments, new Console())).hasMessageContaining(advice);
  }
}
