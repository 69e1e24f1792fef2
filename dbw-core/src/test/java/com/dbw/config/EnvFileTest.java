package com.dbw.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvFileTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "URL=db://a#b@h",
        "\ufeffURL=db://a#b@h \r\n",
        "  export URL = 'db://a#b@h' # the shop",
        "URL=\"db://a#b@h\"\n# URL=old\nMY_URL=other",
        "URL=old\nURL=db://a#b@h\t# the last counts",
        "KEY=\"first\nURL=inside\"\nBROKEN=${NONE}\nnot a variable\nURL=db://a#b@h",
        "LOGIN='a#b'\nHOST=overridden\nURL=${SCHEME:-db}://${LOGIN}@${HOST}"
      })
  void reads(String text) throws IOException {
    assertThat(url(text)).contains("db://a#b@h");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "URL=", "URL= # none", "#URL=x", "KEY='a\nURL=x\n'"})
  void findsNothingIn(String text) throws IOException {
    assertThat(url(text)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"URL=hush${NONE}", "URL=\"hush", "URL=\u201chush\u201d"})
  void refusesWithoutRepeatingTheValue(String text) {
    assertThatThrownBy(() -> url(text))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(".env: URL ")
        .hasMessageNotContaining("hush");
  }

  @Test
  void anyValueInSingleQuotesComesThrough() throws IOException {
    Random random = new Random(1);
    String letters = "a #\"\\\n=${}é";
    for (int round = 0; round < 200; round++) {
      StringBuilder value = new StringBuilder();
      random
          .ints(1 + random.nextInt(12), 0, letters.length())
          .forEach(i -> value.append(letters.charAt(i)));

      assertThat(url("A=1\nURL='" + value + "'\nB=2")).contains(value.toString());
    }
  }

  private Optional<String> url(String text) throws IOException {
    return EnvFile.value(Files.writeString(dir.resolve(".env"), text), "URL", Map.of("HOST", "h"));
  }
}
