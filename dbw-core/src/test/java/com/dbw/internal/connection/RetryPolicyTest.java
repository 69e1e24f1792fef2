package com.dbw.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
  private final List<String> messages = new ArrayList<>();

  @Test
  void reportsEachFailureOnce() {
    String result =
        RetryPolicy.whileBlockedOrUnavailable(RetryPolicy.UNLIMITED)
            .call(messages::add, failing(Reason.UNAVAILABLE, Reason.UNAVAILABLE, Reason.BLOCKED));

    assertThat(result).isEqualTo("done");
    assertThat(messages)
        .containsExactly("UNAVAILABLE dbw keeps trying.", "BLOCKED dbw keeps trying.");
  }

  @Test
  void throwsWhatItDoesNotCover() {
    RetryPolicy policy = RetryPolicy.whileBlocked(RetryPolicy.UNLIMITED);

    assertThatThrownBy(() -> policy.call(messages::add, failing(Reason.BLOCKED, Reason.OTHER)))
        .hasMessage("OTHER");
  }

  @Test
  void aLostConnectionGetsOneSilentAttemptEvenWithoutTime() {
    Reason lost = Reason.UNAVAILABLE;

    assertThat(RetryPolicy.reconnecting(Duration.ZERO, messages::add, failing(lost)))
        .isEqualTo("done");
    assertThatThrownBy(
            () -> RetryPolicy.reconnecting(Duration.ZERO, messages::add, failing(lost, lost)))
        .hasMessage("UNAVAILABLE");
    assertThat(messages).isEmpty();
  }

  private static Supplier<String> failing(Reason... reasons) {
    Queue<Reason> left = new ArrayDeque<>(List.of(reasons));
    return () -> {
      Reason reason = left.poll();
      if (reason != null) {
        throw new DatabaseException(reason, reason.name(), null);
      }
      return "done";
    };
  }
}
