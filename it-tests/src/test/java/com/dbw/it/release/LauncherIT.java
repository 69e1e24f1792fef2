package com.dbw.it.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The launcher script, and bytes on their way to dbw and its command. Tests are shell scripts, in
 * which $utf8 and $latin1 are "Zoë" in those encodings, and no locale is set.
 */
@EnabledOnOs(OS.LINUX)
class LauncherIT extends CliTest {
  private static final String PRELUDE =
      """
      utf8=$(printf 'Zo\\303\\253') latin1=$(printf 'Zo\\353')
      dbw=$PWD/home/dbw jar="$JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -jar $PWD/home/lib/dbw.jar"
      """;

  @BeforeEach
  void install() throws IOException {
    Path lib = Files.createDirectories(dir.resolve("home/lib"));
    Files.copy(Path.of("../dbw"), dir.resolve("home/dbw")).toFile().setExecutable(true);
    try (Stream<Path> scripts = Files.list(Path.of("../dbw-cli/launcher"))) {
      for (Path script : scripts.toList()) {
        Files.copy(script, lib.resolve(script.getFileName()));
      }
    }
    Files.createSymbolicLink(lib.resolve("dbw.jar"), DbwProcess.jar().toAbsolutePath());
    // With no folder for it, the launcher starts no background work that could outlive the test.
    Files.createFile(lib.resolve("cds"));
  }

  /** JUnit might not be able to spell the names. */
  @AfterEach
  void removeOddNames() throws Exception {
    sh("rm -rf Zo* home");
  }

  /** A word that is no text takes another route. */
  @ParameterizedTest
  @CsvSource({
    "NO_LOCALE=, $dbw, $utf8",
    "LANG=C, $dbw, $latin1",
    "LC_ALL=xx_XX.UTF-8, $dbw, $latin1",
    "NO_LOCALE=, $jar, $utf8"
  })
  void theCommandGetsExactlyTheCallersBytes(String locale, String start, String word)
      throws Exception {
    sh(
        """
        show() {
          env -i XDG_STATE_HOME="$XDG_STATE_HOME" \\
            PATH="$PATH" JAVA_HOME="$JAVA_HOME" LOCALE app.mode="$latin1" my-var="$utf8" \\
            plain="$latin1" target=mine dbw_jar="WORD" OPTIND=7 \\
            "$@" sh -c 'cat /proc/$$/environ /proc/$$/cmdline >seen' "WORD" '' '\\c %s $x "' 'end
        '
          tr '\\0' '\\n' <seen | sort >"$result"; rm seen
        }
        result=expected; show
        result=actual; show START run "$URL" --
        grep -aq app.mode expected
        diff -a expected actual
        """
            .replace("LOCALE", locale)
            .replace("START", start)
            .replace("WORD", word));
  }

  @ParameterizedTest
  @ValueSource(strings = {"$utf8", "$latin1"})
  void textAndFileNamesArriveWithoutALocale(String name) throws Exception {
    db.execute("create table t (id int primary key, name text, \"Zoë\" text)");
    install(db.url());
    db.execute("insert into t values (1, 'Zoë', 'hush'), (2, 'Zo?', 'hush')");

    String output =
        sh(
            """
            mkdir "NAME"; cd "NAME"
            printf '[shop]\\nport=%s\\n' "$PORT" >.pg_service.conf
            printf 'database:\\n  name: shop\\n  connectionString: ${target}\\n' >"NAME.yml"
            export HOME="$PWD" target="${URL%:*}/${URL##*/}?service=shop"
            $dbw -c "NAME.yml" -l 0 -o
            $dbw -R -l 9 -o --format json --mask "$utf8" --row "name=$utf8"
            """
                .replace("NAME", name));

    assertThat(output).contains("\"name\":\"Zoë\"").doesNotContain("hush", "Zo?");
  }

  @Test
  void whatIsNoTextIsRefused() throws Exception {
    String output =
        sh(
            """
            $dbw query "$URL" --sql "select '$latin1'" || echo status $?
            $jar "$URL" --mask "$utf8*" -l 1 -o || echo status $?
            PGPASSWORD=$latin1 $dbw status postgresql://127.0.0.1:$PORT || echo status $?
            mkdir "$utf8"; cd "$utf8"
            $jar status "$URL" || echo status $?
            """);

    assertThat(output)
        .containsSubsequence(
            "--sql is not valid text", "status 2",
            "--mask is not valid text", "status 2",
            "PGPASSWORD is not text", "status 2",
            "folder's name is not valid text", "status 2");
  }

  @Test
  void aDamagedArchiveIsDeletedAndAWholeOneIsUsed() throws Exception {
    String output =
        sh(
            """
            rm home/lib/cds; mv home/lib/archive.sh home/lib/make.sh # nothing in the background
            $dbw --version >/dev/null
            cds=$(echo "$PWD"/home/lib/cds/*)
            echo status >"$cds/counted"
            sh home/lib/make.sh "$JAVA_HOME/bin/java" "$PWD/home/lib/dbw.jar" "$cds" >/dev/null
            archive=$cds/dbw.jsa
            cp -p "$archive" whole
            DBW_JAVA_OPTS='-Xshare:on -XX:+PrintVMOptions' $dbw --version | grep -c SharedArchiveFile
            for damage in 'truncate -s 0 "$archive"' 'truncate -s 500000 "$archive"' \\
              'yes | dd of="$archive" bs=4096 seek=2 count=200 conv=notrunc status=none'; do
              cp -f whole "$archive"; chmod u+w "$archive"; touch "$cds/complete.config"
              eval "$damage"
              touch -r whole "$archive"
              $dbw --version | cut -c1-3
              [ ! -e "$archive" ]; [ ! -e "$cds/complete.config" ]
            done
            """);

    assertThat(output.lines()).containsExactly("1", "dbw", "dbw", "dbw");
  }

  /** Runs a script, which must succeed, and returns both of its streams. */
  private String sh(String script) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-ec", PRELUDE + script)
            .directory(dir.toFile())
            .redirectErrorStream(true);
    Map<String, String> environment = builder.environment();
    environment.keySet().retainAll(Set.of("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("XDG_STATE_HOME", DbwProcess.stateFolder(dir).toString());
    environment.put("URL", db.url());
    environment.put("PORT", String.valueOf(db.port()));
    Process process = builder.start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
