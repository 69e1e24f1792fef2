package com.dbw.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.dbw.Value;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {

  @ParameterizedTest
  @FieldSource("com.dbw.oracle.Sample#ALL")
  void turnsAFieldIntoCanonicalText(Sample sample) {
    assertThat(FieldDecoder.text(sample.type(), sample.field())).isEqualTo(sample.text());
  }

  @Test
  void zonedTimesReadAsInstants() {
    String zoned =
        FieldDecoder.text(OracleType.ZONED, " 2024-10-27 02:30:00.000000000 +02:00 EUROPE/WARSAW");
    String local = FieldDecoder.text(OracleType.LOCAL_ZONED, " 2024-10-27 00:30:00.000000000");

    assertThat(List.of(zoned, local))
        .map(text -> new Value.Text(text).asInstant())
        .containsOnly(Instant.parse("2024-10-27T00:30:00Z"));
  }

  @ParameterizedTest
  @EnumSource(names = {"NUMBER", "BINARY_DOUBLE", "NCLOB", "DATE", "ZONED", "MONTHS", "SECONDS"})
  void refusesADamagedField(OracleType type) {
    assertThatIllegalArgumentException().isThrownBy(() -> FieldDecoder.text(type, "1); drop"));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aLiteralIsShortLinesOfAsciiThatReadBackAsTheText(long seed) {
    List<String> parts = List.of("'", "\\", "\\0041", "\n", "😀", "ż", "\0", "x".repeat(400), "||");
    String text =
        new Random(seed)
            .ints(400, 0, parts.size())
            .mapToObj(parts::get)
            .collect(Collectors.joining());

    StringBuilder read = new StringBuilder();
    for (String line : Literals.text(text).split("\n    \\|\\| ", -1)) {
      assertThat(line).matches("[ -~]{2,2000}");
      String piece =
          line.substring(line.indexOf('\'') + 1, line.lastIndexOf('\'')).replace("''", "'");
      if (line.startsWith("TO_CHAR(UNISTR(")) {
        piece =
            Pattern.compile("\\\\(.{4})")
                .matcher(piece)
                .replaceAll(
                    hex ->
                        Matcher.quoteReplacement(
                            Character.toString(Integer.parseInt(hex.group(1), 16))));
      }
      assertThat(Character.isLowSurrogate(piece.charAt(0))).isFalse();
      read.append(piece);
    }
    assertThat(read).hasToString(text);
  }
}
