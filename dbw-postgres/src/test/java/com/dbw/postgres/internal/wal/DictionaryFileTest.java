package com.dbw.postgres.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.TableName;
import com.dbw.postgres.internal.undo.Schema;
import com.dbw.spi.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The file was saved by the first release. It must never be made again: every release opens it. */
class DictionaryFileTest {
  private static final String SAVED = Resources.text(DictionaryFileTest.class, "version-1.json");

  @TempDir private Path dir;

  @Test
  void theFirstFormatOpens() throws IOException {
    DictionaryFile saved = read(SAVED);
    TableName parent = new TableName("public", "parent");
    Schema schema = saved.schema(List.of(parent));

    assertThat(saved.catalog().tables()).contains(parent);
    assertThat(schema.foreignKeys()).singleElement().matches(Schema.ForeignKey::actsOnDelete);
    assertThat(schema.tables().get(parent).key()).containsExactly("id");
    assertThat(schema.tables().get(parent).switches()).singleElement().asString().contains("stamp");
  }

  @Test
  void aByteOrderMarkAndLineEndsDoNotMatter() throws IOException {
    assertThat(read("\uFEFF" + SAVED.replace("},{", "},\r\n  {") + "\r\n")).isEqualTo(read(SAVED));
  }

  @Test
  void aNewerFormatIsRefused() {
    assertThatThrownBy(() -> read("{\"dbwDictionary\": 99}")).hasMessageContaining("newer dbw");
  }

  private DictionaryFile read(String text) throws IOException {
    return DictionaryFile.read(Files.writeString(dir.resolve("dictionary"), text));
  }
}
