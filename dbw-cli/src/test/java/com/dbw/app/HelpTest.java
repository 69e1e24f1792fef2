package com.dbw.app;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HelpTest {

  @Test
  void everyHelpFitsEightyColumnsAndNamesEveryFlag() {
    for (Command command : Dbw.COMMANDS) {
      String help = Help.of(command, Dbw.COMMANDS);

      assertThat(help.lines()).allMatch(line -> line.length() <= 80);
      command.flags().forEach(flag -> assertThat(help).contains("--" + flag.name()));
    }
  }

  @Test
  void aLineBreaksAtSpacesAndALongWordStaysWhole() {
    assertThat(Help.wrap("aa bb cc dddddddd e", 5, 1)).isEqualTo("aa bb\n cc\n dddddddd\n e");
  }
}
