package com.dbw.render;

import static com.dbw.render.Fixtures.render;
import static com.dbw.render.Fixtures.style;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Output;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each run produced is left in target/golden, to compare with or to copy. */
class GoldenTest {
  @ParameterizedTest
  @ValueSource(strings = {"text-40", "text-80-verbose", "text-120-several", "line", "json"})
  void showcaseMatchesItsFile(String name) throws IOException {
    String actual = render(out -> format(name, out), Showcase.transactions());
    Files.writeString(
        Files.createDirectories(Path.of("target/golden")).resolve(name + ".txt"), actual);

    assertThat(actual)
        .isEqualTo(Files.readString(Path.of("src/test/resources/golden", name + ".txt")));
  }

  private static Output format(String name, OutputStream out) {
    return switch (name) {
      case "text-40" -> new TextFormat(out, style(17, 40, "fold"));
      case "text-80-verbose" -> new TextFormat(out, style(17, 80, "fold", "verbose"));
      case "text-120-several" -> new TextFormat(out, style(17, 120, "several"));
      case "line" -> new LineFormat(out, style(17, 120));
      default -> new JsonFormat(out, true);
    };
  }
}
