package com.dbw.spi.portable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.dbw.Value;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageTest {
  private static final List<String> PIECES = List.of("-", "?", ":", "1", "12:", "😀", "\0", "a");

  @Test
  void tellsNullUnknownAndEmptyApart() {
    assertThat(Image.fields("-?0:1:-"))
        .containsExactly(
            Value.Absent.NULL, Value.Absent.UNKNOWN, new Value.Text(""), new Value.Text("-"));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void readsWhatItWrites(long seed) {
    Random random = new Random(seed);
    List<String> texts =
        Stream.generate(
                () ->
                    random
                        .ints(random.nextInt(6), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining()))
            .limit(500)
            .toList();

    assertThat(Image.texts(Image.of(texts))).isEqualTo(texts);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3:ab", "3", ":", "x:a", "1:ab", "2147483647:a", "99999999999:a"})
  void refusesADamagedImage(String image) {
    assertThatIllegalArgumentException().isThrownBy(() -> Image.fields(image));
  }
}
