package com.dbw.it.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@DisabledOnOs(OS.WINDOWS)
class PackagingIT extends CliTest {

  @Test
  void theZipRunsFromAPathWithSpacesThroughALink() throws Exception {
    Path zip;
    try (Stream<Path> built = Files.list(DbwProcess.jar().getParent())) {
      zip = built.filter(file -> file.toString().endsWith(".zip")).findAny().orElse(null);
    }
    assumeTrue(
        zip != null && Files.isExecutable(Path.of("/usr/bin/unzip")), "Needs the zip, and unzip");
    run("unzip", "-q", zip.toString(), "-d", "my tools");
    Path home = dir.resolve("my tools").resolve(zip.getFileName().toString().replace(".zip", ""));
    // With no folder for it, the launcher starts no background work that could outlive the test.
    Files.createFile(home.resolve("lib/cds"));
    String link = Files.createSymbolicLink(dir.resolve("dbw"), home.resolve("dbw")).toString();
    db.execute("create table t (id int primary key)");

    run(link, "mark", db.url(), "start");
    db.execute("insert into t values (7)");

    assertThat(run(link, db.url(), "--since", "start", "-o")).contains("No. 1 | t | INSERT | id=7");
    assertThat(home.resolve("NOTICE.md")).exists();
  }

  @Test
  void bashCompletesCommandsFlagsAndChoices() throws Exception {
    Files.writeString(dir.resolve("completion"), dbw("completion", "bash").succeeded().out());
    String script =
        """
        source ./completion
        try() { COMP_WORDS=(dbw "$@"); COMP_CWORD=$#; _dbw; echo "${COMPREPLY[*]}"; }
        try un; try undo --ap; try --format j
        """;

    assertThat(run("bash", "-c", script).lines()).containsExactly("undo", "--app --apply", "json");
  }

  @Test
  void zshLoadsItsCompletion() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/zsh")), "zsh is not installed");
    Files.writeString(dir.resolve("completion"), dbw("completion", "zsh").succeeded().out());

    assertThat(
            run(
                "zsh",
                "-fc",
                "autoload compinit; compinit -uD; source ./completion; echo $_comps[dbw]"))
        .isEqualTo("_dbw\n");
  }

  private String run(String... command) throws Exception {
    ProcessBuilder builder = DbwProcess.in(dir, List.of(command)).redirectErrorStream(true);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
