package com.dbw.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
  private static final String CLEAN =
      """
      database:
        name: café
        type: postgresql
        port: 5432
        password: 007
      settings:
        operationsLimit: 1000
        tableNamesRegex: false
        maskColumns: [password, "*_token"]
      tables:
        - no
        - ~größe
      """;

  @TempDir Path dir;

  @Test
  void takesValuesAsTyped() throws IOException {
    Target target = read(CLEAN);

    assertThat(target.database().password()).isEqualTo("007");
    assertThat(target.database().name()).isEqualTo("café");
    assertThat(target.tables().entries())
        .extracting(TableList.Entry::text)
        .containsExactly("no", "größe");
    assertThat(target.retention()).isEqualTo(new Retention(1000, 100));
    assertThat(target.toString()).doesNotContain("007");
  }

  @Test
  void readsAWholeValueFromTheEnvironment() throws IOException {
    assertThat(read(CLEAN.replace("007", "${SECRET}")).database().password()).isEqualTo(" s ");
    assertThat(read(CLEAN.replace("007", "a${SECRET}")).database().password())
        .isEqualTo("a${SECRET}");
  }

  @Test
  void aFileAsPeopleSaveItReadsLikeACleanOne() throws IOException {
    Target clean = read(CLEAN);

    for (byte[] variant :
        List.of(
            CLEAN.replace("\n", "\r\n").getBytes(UTF_8),
            ("\ufeff" + CLEAN).getBytes(UTF_8),
            CLEAN.getBytes(UTF_16),
            ("\ufeff" + CLEAN).getBytes(UTF_16LE),
            CLEAN.strip().replace("\n", "  \n").replace(": ", "   :  ").getBytes(UTF_8),
            CLEAN
                .replace("database", "Database")
                .replace("operationsLimit", "operationslimit")
                .replace("false", "No")
                .getBytes(UTF_8),
            CLEAN.replace("5432", "\" 5432\u00a0\"").getBytes(UTF_8))) {
      assertThat(read(variant)).isEqualTo(clean);
    }
    assertThatThrownBy(() -> read(CLEAN.getBytes(ISO_8859_1)))
        .hasMessageContaining("Save it as UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          port: 5432 | prot: 5432 | a.yml:4: unknown key 'prot' in 'database'. Did you mean 'port'?
          5432 | 70000 | a.yml:4: 'port' must be a whole number, from 1 to 65535
          1000 | 10,000 | in digits only
          port: 5432 | Name: x | is given twice
          false | maybe | must be false or true
          "*_token" | *_token | single quotes
          007 | ${MISSING} | MISSING is not set
          type: postgresql | user: x | type' is missing
          port: 5432 | driverPath: nowhere.jar | there is no file
          tableNamesRegex: false | operationsMinimum: 1001 | above operationsLimit
          [password, "*_token"] | password | must be a list
          "*_token" | " " | a.yml:9: A column to mask or ignore has an empty name
          "*_token" | "${A} ${B}" | a.yml:9: The column
          maskColumns | maskColums | Did you mean 'maskColumns'?
          port: 5432 | maskColumns: [pin] | belongs one level below 'settings:'
          tables: | maskColumns: | belongs one level below 'settings:'
          port: 5432 | connectionString: postgresql://h/db?mask=pin | cannot be a parameter
          """)
  void namesTheLineAndTheRemedy(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(CLEAN.replace(right, wrong)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password: *hush", "password: !hush", "password: &hush", "password:hush", "password: @hush",
        "password: [hush]", "password: {hush", "password: hush: 1", "password: \"hush",
            "password=hush: 1",
        "password: \"\\hush\"", "\tpassword: hush"
      })
  void noErrorShowsAPassword(String line) {
    assertThatThrownBy(() -> read(CLEAN.replace("password: 007", line)))
        .isInstanceOf(UsageException.class)
        .satisfies(
            error -> {
              StringWriter trace = new StringWriter();
              error.printStackTrace(new PrintWriter(trace));
              assertThat(trace.toString()).doesNotContain("hush");
            });
  }

  @Test
  void aNoBreakSpaceAnywhereInAQueryIsHarmlessOrNamed() throws IOException {
    String clean =
        CLEAN + "queries:\n  - name: a\n    sql: TABLE\n    key: [id]\n  - {name: b, sql: TABLE}\n";
    Target expected = read(clean);
    for (int at = CLEAN.length(); at < clean.length(); at++) {
      char here = clean.charAt(at);
      if (here == ' ' || here == ':' || here == '\n') {
        String text =
            clean.substring(0, at) + '\u00a0' + clean.substring(here == ' ' ? at + 1 : at);
        try {
          assertThat(read(text)).as(text).isEqualTo(expected);
        } catch (UsageException e) {
          assertThat(e).as(text).hasMessageContaining("no-break space");
        }
      }
    }
  }

  @Test
  void refusesWhatIsTooLargeOrTooDeep() {
    assertThatThrownBy(() -> read("#".repeat(2 << 20))).hasMessageContaining("1 MB");
    assertThatThrownBy(() -> read("tables: " + "[".repeat(100_000)))
        .hasMessageContaining("levels deep");
    assertThatThrownBy(() -> read("")).hasMessageContaining("empty");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void anyDamageGivesAConfigOrAOneLineError(long seed) throws IOException {
    Random random = new Random(seed);
    String noise = ":-[]{}#&*!|>'\"%@`~\t\n ,?\0";
    for (int round = 0; round < 300; round++) {
      StringBuilder text = new StringBuilder(CLEAN);
      for (int edit = 0; edit < 3; edit++) {
        text.setCharAt(random.nextInt(text.length()), noise.charAt(random.nextInt(noise.length())));
      }
      try {
        assertThat(read(text.toString()).database().type()).isNotNull();
      } catch (UsageException e) {
        assertThat(e.getMessage()).contains("a.yml");
      }
    }
  }

  private Target read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private Target read(byte[] bytes) throws IOException {
    return ConfigFile.read(Files.write(dir.resolve("a.yml"), bytes), Map.of("SECRET", " s "));
  }
}
