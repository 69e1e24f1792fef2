package com.dbw.render;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TerminalTextTest {
  @Test
  void escapesWhatATerminalWouldObeyOrHide() {
    assertThat(TerminalText.escape("a\n\033[m\177\u009b\u202e\u200b\ud800\udb40\udc41"))
        .isEqualTo("a\\n\\u001b[m\\u007f\\u009b\\u202e\\u200b\\ud800\\U000e0041");
  }

  @Test
  void leavesOrdinaryTextAlone() {
    assertThat(TerminalText.escape("C:\\café 'ok' 中 😀")).isEqualTo("C:\\café 'ok' 中 😀");
  }

  @ParameterizedTest
  @CsvSource({"abc, 3", "中文, 4", "한, 2", "ｱ, 1", "😀, 2", "✅, 2", "e\u0301, 1", "🇩🇪, 2"})
  void countsCells(String text, int cells) {
    assertThat(TerminalText.width(text)).isEqualTo(cells);
  }
}
