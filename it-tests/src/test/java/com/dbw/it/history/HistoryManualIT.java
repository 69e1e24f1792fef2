package com.dbw.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the commands of docs/history.md, in their order. */
class HistoryManualIT extends CliTest {
  private static final String TIME = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3}";

  @Test
  void answersWhatHappenedWhoDidItAndWhatWasThere() throws IOException {
    db.execute(
        "create table track (track_id int primary key, name text, unit_price numeric, meta jsonb)",
        "insert into track select n, 'Track ' || n, 0.99 from generate_series(1, 1297) n",
        "update track set name = 'For Those About To Rock' where track_id = 1",
        "create table invoice (id int, meta jsonb)");
    config("shop.yml", db, "");
    String page =
        Files.readString(DbwProcess.jar().resolveSibling("../../docs/history.md").normalize());
    List<String> outputs = new ArrayList<>();
    for (String command : found("(?m)^dbw (.*-c shop.*?)(?: +#.*)?$", page)) {
      // The page's minute is long past or still to come.
      String timely =
          command
              .replace("14:30", "1h")
              .replace("14:31", LocalDate.now(ZoneOffset.UTC).plusDays(2).toString());
      String[] words =
          found("('[^']*'|\\S+)", timely).stream()
              .map(word -> word.replace("'", ""))
              .toArray(String[]::new);
      outputs.add(dbw(words).succeeded().out().replaceAll(TIME, "T").replace(db.owner(), "app"));
      if (outputs.size() == 1) {
        db.execute(
            """
            set application_name = checkout;
            insert into invoice values (1, '{"sizes": [42]}'), (2, null), (3, null)
            """,
            "set application_name = 'import-prices'; update track set unit_price = 1.09");
      }
    }

    String mark = "Mark | T | before-import\n";
    String prices = "No. 4..1300 | T | app (import-prices) | track: ";
    assertThat(outputs)
        .contains(
            mark
                + "No. 1..3 | T | app (checkout) | invoice: 3 inserts\n"
                + prices
                + "1297 updates\n",
            mark + prices + "1 update\n",
            mark + "No. 1..3 | T | app (checkout) | invoice: 1 insert\n",
            """
            track_id     1
            name         For Those About To Rock
            unit_price   0.99
            meta         NULL
            """)
        .anyMatch(
            csv ->
                csv.startsWith(
                    "track_id,name,unit_price,meta\n1,For Those About To Rock,0.99,\n2,"));
    assertThat(db.query("select distinct unit_price from track")).containsExactly("0.99");
    assertThat(
            Json.object(dbw("status", "shop.yml", "--format", "json").succeeded().out())
                .get("operations"))
        .hasToString("2597");
  }

  private static List<String> found(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
