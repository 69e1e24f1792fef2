package com.dbw.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import org.junit.jupiter.api.Test;

class FailureLogTest {
  private static final Database SHOP = new Database("shop", "test");

  @Test
  void eachReasonIsToldOnceAndThenTheRecovery() {
    FailureLog log = new FailureLog(SHOP, false);
    assertThat(log.succeeded()).isEmpty();

    assertThat(log.failed(down("Refused.")).map(Notice::message))
        .contains("Refused. dbw keeps trying.");
    assertThat(log.failed(down("Refused."))).isEmpty();
    assertThat(log.failed(down("Starting up."))).isPresent();
    assertThat(log.succeeded().map(Notice::cause)).contains(Notice.Cause.RESUMED);
    assertThat(log.failed(down("Starting up."))).isPresent();
  }

  @Test
  void anOutageAtTheStartIsNotToldTwice() {
    assertThat(new FailureLog(SHOP, true).failed(down("Refused."))).isEmpty();
    assertThat(new FailureLog(SHOP, true).failed(new DatabaseException(Reason.OTHER, "No.", null)))
        .isPresent();
  }

  @Test
  void aRefusedPasswordEndsTheWaiting() {
    DatabaseException refused = new DatabaseException(Reason.PASSWORD, "Wrong.", null);

    assertThatThrownBy(() -> new FailureLog(SHOP, false).failed(refused)).isSameAs(refused);
  }

  private static DatabaseException down(String message) {
    return new DatabaseException(Reason.UNAVAILABLE, message, null);
  }
}
