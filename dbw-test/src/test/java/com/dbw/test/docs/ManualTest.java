package com.dbw.test.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManualTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final List<String> SOURCES =
      List.of("src/test/java", "../examples/spring-boot/src/test/java");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "assertions.md",
        "h2.md",
        "java-api.md",
        "sessions.md",
        "snapshots.md",
        "testing.md"
      })
  void everyExampleIsPartOfATest(String page) throws IOException {
    StringBuilder tests = new StringBuilder();
    for (String folder : SOURCES) {
      try (Stream<Path> files = Files.walk(Path.of(folder))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          tests.append(compact(Files.readString(file)));
        }
      }
    }

    assertThat(EXAMPLE.matcher(Files.readString(Path.of("../docs", page))).results())
        .map(example -> example.group(1))
        .isNotEmpty()
        .filteredOn(example -> tests.indexOf(compact(example)) < 0)
        .isEmpty();
  }

  private static String compact(String code) {
    return code.replaceAll("\\s", "");
  }
}
