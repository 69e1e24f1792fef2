package com.dbw.internal.source.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Transaction;
import com.dbw.config.Query;
import com.dbw.spi.QuerySupport.Cell;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How results are laid out, compared and stored. A row is written as its values, - for NULL. */
class SnapshotTest {
  private static final Query KEYED = new Query("q", "select * from t", List.of("id"));
  private static final Query KEYLESS = new Query("q", "select * from t", List.of());

  private static final Database DATABASE = new Database("db", "test");

  @TempDir Path dir;

  @Test
  void rowsAreMatchedByKeyInAnyOrder() throws SQLException {
    Layout layout = layout(KEYED, null, "v", "ID");

    assertThat(changes(rows(layout, "a 1", "b 2", "c -"), rows(layout, "- -", "d 4", "a 1")))
        .containsExactly("[b, 2] > ", "[c, NULL] > [NULL, NULL]", " > [d, 4]");
  }

  @Test
  void withoutAKeyDuplicatesAreCounted() throws SQLException {
    Layout layout = layout(KEYLESS, null, "v");

    assertThat(changes(rows(layout, "a", "a", "b"), rows(layout, "b", "a", "b")))
        .containsExactly("[a] > ", " > [b]");
  }

  @Test
  void theKeyIsIdByDefaultAndMustExistAndBeUnique() throws SQLException {
    assertThat(layout(KEYLESS, null, "v", "_ID").table().key()).containsExactly(1);
    assertThatThrownBy(() -> layout(KEYED, null, "ids")).hasMessageContaining("Did you mean 'ids'");
    assertThatThrownBy(() -> layout(KEYLESS, null, "v", "v")).hasMessageContaining("two columns");
    assertThat(rows(layout(KEYED, null, "id", "v"), "1 a", "1 b").duplicate()).isPresent();
  }

  @Test
  void aNewColumnsFirstValueIsNoChange() throws SQLException {
    Layout before = layout(KEYED, null, "id", "v");
    Layout after = layout(KEYED, before, "id", "v", "n");

    assertThat(changes(rows(before, "1 a", "2 b").in(after), rows(after, "1 a 7", "2 c 7")))
        .containsExactly("[2, b, UNKNOWN] > [2, c, 7]");
  }

  @Test
  void aMaskedColumnStaysMaskedUnderItsNextName() {
    Layout masked = layout(KEYED, null, "id", "pin", "note").masking(Set.of("pin"));

    assertThat(layout(KEYED, masked, "id", "pin", "note")).isSameAs(masked);
    assertThat(layout(KEYED, masked, "id", "code", "note").masked()).containsOnly("pin", "code");
  }

  @Test
  void aBaselineHoldsHashesThatStillShowAChange() throws Exception {
    Layout clear = layout(KEYED, null, "id", "v");
    Layout masked = clear.masking(Set.of("v"));
    Path file = dir.resolve("baseline");
    try (FileChannel out =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      BaselineFile.write(out, KEYED, rows(clear, "1 hush", "2 hush").in(masked));
    }
    Snapshot stored = read(file);

    assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("hush");
    assertThat(changes(stored, rows(stored.layout(), "1 hush", "2 -")))
        .containsExactly("[2, MASKED] > [2, MASKED_CHANGED]");
  }

  @Test
  void opensFormatOneAndRefusesItWithAnyByteChanged() throws Exception {
    byte[] sound =
        Base64.getMimeDecoder()
            .decode(
                """
                ZGJ3IGJhc2VsaW5lAAAAAQAAAAMAAAABcQAAAA9zZWxlY3QgKiBmcm9tIHQAAAAbMjAyNy0wMS0wMlQwODo0Nzoy
                Ni45NTAwMzFaAAAAAQAAAAJpZAAAAAIAAAADAAAAAmlkAAAAB2ludGVnZXIAAAAGTlVNQkVSAAAAAwAAAAF2AAAA
                BHRleHQAAAAEVEVYVAAAAAEAAAABMAAAAAEAAAABdgAAACC6VfFR5U+stK/jLbl6nUbA4GeYOqyhCgH6fXN24eTg
                zwAAAAIAAAAZAAAAATEAAAAQiZx1+o2mIOChxEoRkZnwHgAAABkAAAABMgAAABB2VSFqrfPVaRpZk6k4GmRBHjVb
                Gw==
                """);
    Path file = Files.write(dir.resolve("baseline"), sound);
    Snapshot stored = read(file);
    assertThat(changes(stored, rows(stored.layout(), "1 b", "2 -")))
        .containsExactly("[1, MASKED] > [1, MASKED_CHANGED]");

    for (int at = 0; at < sound.length; at++) {
      byte[] damaged = sound.clone();
      damaged[at] ^= 1;
      Files.write(file, damaged);
      assertThatThrownBy(() -> read(file)).isInstanceOf(IOException.class);
    }
  }

  private static Snapshot read(Path file) throws IOException {
    try (FileChannel in = FileChannel.open(file)) {
      BaselineFile.Content content = BaselineFile.read(in, true);
      return new Snapshot(content.layout(), content.rows(), content.entry().at());
    }
  }

  private static Layout layout(Query query, @Nullable Layout previous, String... names) {
    return Layout.of(
        query,
        Stream.of(names).map(name -> new Column(name, "text", Column.Kind.TEXT)).toList(),
        previous);
  }

  private static Snapshot rows(Layout layout, String... rows) throws SQLException {
    Layout.Packer packer = layout.new Packer();
    List<byte[]> packed = new ArrayList<>();
    for (String row : rows) {
      List<Cell> cells =
          Stream.of(row.split(" ", -1))
              .<Cell>map(value -> () -> Cell.of(value.equals("-") ? null : value))
              .toList();
      packed.add(packer.pack(cells, null));
    }
    return new Snapshot(layout, packed, Instant.EPOCH);
  }

  private static List<String> changes(Snapshot before, Snapshot after) {
    Transaction transaction =
        new Transaction(DATABASE, "1", Instant.EPOCH, null, null, null, null, null);
    List<String> changes = new ArrayList<>();
    for (Comparison comparison = new Comparison(before, after); comparison.hasNext(); ) {
      Operation operation = comparison.next(1, transaction);
      if (operation != null) {
        changes.add(text(operation.before()) + " > " + text(operation.after()));
      }
    }
    return changes;
  }

  private static String text(@Nullable Row row) {
    return row == null ? "" : row.values().toString();
  }
}
