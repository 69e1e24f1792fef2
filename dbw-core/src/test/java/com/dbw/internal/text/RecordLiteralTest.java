package com.dbw.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordLiteralTest {
  private static final List<String> PIECES =
      List.of("a", "\"", "\\", ",", "(", ")", " ", "\n", "é", "😀");

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void readsWhatTheServerWrites(long seed) {
    Random random = new Random(seed);
    for (int round = 0; round < 2000; round++) {
      List<Value> old = values(random, random.nextInt(5));
      List<Value> changed = new ArrayList<>(old);
      changed.replaceAll(value -> random.nextBoolean() ? value : value(random));

      RecordLiteral first = new RecordLiteral(written(old), old.size(), null);

      assertThat(first.values()).isEqualTo(old);
      assertThat(new RecordLiteral(written(changed), old.size(), first).values())
          .isEqualTo(changed);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "(",
        "()",
        "(1)",
        "(1,2,3)",
        "(1,2",
        "1,2)",
        "(\"1,2)",
        "(\"1\"x,2)",
        "(1,\"2\"\")"
      })
  void refusesWhatIsNotTwoFields(String text) {
    assertThatThrownBy(() -> new RecordLiteral(text.getBytes(UTF_8), 2, null))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static List<Value> values(Random random, int count) {
    return random.ints(count).mapToObj(each -> value(random)).toList();
  }

  private static Value value(Random random) {
    return switch (random.nextInt(6)) {
      case 0 -> Value.Absent.NULL;
      case 1 -> Value.Absent.UNKNOWN;
      default ->
          new Value.Text(
              random
                  .ints(random.nextInt(4), 0, PIECES.size())
                  .mapToObj(PIECES::get)
                  .collect(Collectors.joining()));
    };
  }

  private static byte[] written(List<Value> values) {
    return values.stream()
        .map(RecordLiteralTest::written)
        .collect(Collectors.joining(",", "(", ")"))
        .getBytes(UTF_8);
  }

  private static String written(Value value) {
    if (!(value instanceof Value.Text known)) {
      return value.isNull() ? "" : "\\";
    }
    String text = known.text();
    return text.matches("[^\"\\\\(),\\s]+")
        ? text
        : '"' + text.replace("\\", "\\\\").replace("\"", "\"\"") + '"';
  }
}
