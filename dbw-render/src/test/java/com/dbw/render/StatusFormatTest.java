package com.dbw.render;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Database;
import com.dbw.Status;
import com.dbw.Status.TableStatus;
import com.dbw.TableName;
import com.dbw.spi.Installation.Storage;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatusFormatTest {
  @Test
  void eachWatcherHasALineAndItsTextStaysText() {
    List<Watch> watches =
        List.of(
            new Watch("1", "a.yml", "app@one", null), new Watch("2", "b\n.yml", "ci@two", null));
    TableStatus film =
        new TableStatus(new TableName("public", "film"), Triggers.WORKING, watches, null);
    TableStatus log =
        new TableStatus(new TableName("public", "log"), Triggers.NONE, List.of(), null);
    Status status =
        new Status(
            new Database("shop", "sql"),
            new Storage(2, null),
            Map.of(),
            List.of(log, film),
            List.of());

    assertThat(StatusFormat.of(status))
        .isEqualTo(
            """
            shop (sql)
              Stored operations: 2
              Watched by app@one with a.yml
                  and by ci@two with b\\n.yml:
                public.film
              Not watched:
                public.log
            """);
  }
}
