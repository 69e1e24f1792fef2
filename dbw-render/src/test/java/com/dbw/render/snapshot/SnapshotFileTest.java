package com.dbw.render.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotFileTest {
  private static final String TEXT =
      """
      dbw snapshot 1

      orders | INSERT | id=orders#1
        + customer = Ada

      product | UPDATE | sku=mug
        - stock = 10
        + stock = 8
      """;

  @TempDir Path dir;

  @Test
  void whatEditorsChangeDoesNotCount() throws IOException {
    String edited = "\ufeff" + TEXT.replace("\n", " \t\r\n").replace("  ", "\t") + "\r\n";

    assertThat(holding(edited).verify(TEXT, "--accept")).isEmpty();
    assertThat(holding(edited).accept(TEXT)).isFalse();
  }

  @Test
  void aMismatchShowsTheRowsAndLeavesTheActualText() throws IOException {
    String actual = TEXT.replace("= 8", "= 7").replace("orders | INSERT", "orders | DELETE");

    assertThat(holding(TEXT).verify(actual, "--accept").orElseThrow())
        .endsWith(
            """

            orders | DELETE | id=orders#1   (not expected)
              actual    + customer = Ada

            product | UPDATE | sku=mug
              expected  + stock = 8
              actual    + stock = 7

            orders | INSERT | id=orders#1   (missing)
              expected  + customer = Ada

            If the changes are right, run again with --accept, or rename a.received to a.""");
    assertThat(dir.resolve("a.received")).hasContent(actual);
    assertThat(holding(TEXT).verify(TEXT, "--accept")).isEmpty();
    assertThat(dir.resolve("a.received")).doesNotExist();
  }

  @Test
  void anEmptyFileOrAConflictFailsAndCanBeAccepted() throws IOException {
    assertThat(holding("").verify(TEXT, "").orElseThrow()).contains("no snapshot");
    String conflict = "<<<<<<< HEAD\n" + TEXT + "=======\n" + TEXT + ">>>>>>> main\n";

    assertThat(holding(conflict).verify(TEXT, "").orElseThrow()).contains("merge conflict");
    assertThat(holding(conflict).accept(TEXT)).isTrue();
    assertThat(dir.resolve("a")).hasContent(TEXT);
  }

  @Test
  void anyOtherFileIsRefused() {
    assertThatThrownBy(() -> holding("import django")).hasMessageContaining("is not a snapshot");
    assertThatThrownBy(() -> holding("dbw snapshot 2")).hasMessageContaining("Upgrade dbw");
    assertThatThrownBy(() -> SnapshotFile.read(dir)).hasMessageContaining("Cannot read");
  }

  private SnapshotFile holding(String text) throws IOException {
    return SnapshotFile.read(Files.writeString(dir.resolve("a"), text));
  }
}
