package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.dbw.it.support.TestDatabase;
import com.dbw.test.DbwExtension;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.LoggerFactory;

/** What a run says at its end. */
class RunReportIT extends ApiTest {
  private static TestDatabase database;
  private static DataSource dataSource;

  @Test
  void namesTheRowsSchemaChangesAndSequencesThatAreLeft() {
    database = db;
    dataSource = db.dataSource();
    db.execute("create sequence pooled increment 50; create sequence hilo");
    List<String> messages = new CopyOnWriteArrayList<>();
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            messages.add(event.getFormattedMessage());
          }
        };
    appender.start();
    Logger logger = (Logger) LoggerFactory.getLogger(DbwExtension.class);
    logger.setLevel(Level.WARN);
    logger.addAppender(appender);
    try {
      assertThat(JUnitRun.failures(1, Leaving.class)).isEmpty();
    } finally {
      logger.detachAppender(appender);
    }

    assertThat(messages)
        .filteredOn(message -> message.contains("/" + db.name() + ":"))
        .singleElement()
        .asString()
        .contains(
            "left this behind",
            "public.note: 1 insert",
            "by_name",
            "public.pooled is not wound back")
        .doesNotContain("delete", "hilo");
    assertThat(db.query("select is_called from hilo")).containsExactly("t");
  }

  static class Leaving {
    @RegisterExtension
    static final DbwExtension db =
        DbwExtension.watching(() -> dataSource).undoAfterEach().keepSequences("hilo");

    @Test
    void writes() {
      database.execute(
          "delete from item; select nextval('pooled'), nextval('hilo')",
          "create index by_name on item (name)");
    }

    @AfterAll
    static void leaveARow() {
      database.execute(note("left"));
    }
  }
}
