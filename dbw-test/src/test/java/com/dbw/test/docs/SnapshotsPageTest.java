package com.dbw.test.docs;

import static com.dbw.test.docs.Shop.dataSource;
import static com.dbw.test.docs.Shop.shop;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.dbw.test.DbwExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotsPageTest {
  @RegisterExtension
  static final DbwExtension db = DbwExtension.watching(dataSource).undoAfterEach();

  private static final Path ORDER =
      Path.of("src/test/java/com/dbw/test/docs/SnapshotsPageTest.order.snapshot");

  @RepeatedTest(2)
  void order() {
    shop.order("Ada", "mug", 2);

    assertThat(db).matchesSnapshot();
  }

  @Test
  void thePageShowsTheRealFileAndFailure(@TempDir Path dir) throws IOException {
    String page = Files.readString(Path.of("../docs/snapshots.md"));
    Path copy = Files.copy(ORDER, dir.resolve("OrderTest.order.snapshot"));
    shop.order("Ada", "mug", 3);

    assertThat(page).contains(Files.readString(ORDER));
    assertThatThrownBy(() -> assertThat(db).matchesSnapshot(copy))
        .satisfies(
            failure ->
                assertThat(page)
                    .contains(
                        failure.getMessage().replace(copy.toString(), "OrderTest.order.snapshot")));
  }

  @Nested
  class Inner {
    @ParameterizedTest
    @ValueSource(ints = 1)
    void numberedOrNamed(int quantity) {
      assertThat(db).matchesSnapshot();
      shop.order("Ada", "mug", quantity);
      assertThat(db).matchesSnapshot("ordered-" + quantity);
    }
  }

  @TestFactory
  List<DynamicTest> dynamic() {
    return List.of(dynamicTest("nothing", () -> assertThat(db).matchesSnapshot()));
  }
}
