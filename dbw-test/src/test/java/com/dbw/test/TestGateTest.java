package com.dbw.test;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class TestGateTest {

  @Test
  void theOtherKindWaitsForItsTurn() throws Exception {
    TestGate gate = new TestGate(Duration.ofHours(1));
    StoreResource committing = gate.enter(false);
    FutureTask<StoreResource> rollingBack = new FutureTask<>(() -> gate.enter(true));
    Thread thread = new Thread(rollingBack);
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    assertThat(rollingBack).isNotDone();

    committing.close();
    rollingBack.get().close();
  }

  @Test
  void aTestInsideMayWaitForOneOutside() throws Exception {
    TestGate gate = new TestGate(Duration.ofMillis(20));
    try (StoreResource unused = gate.enter(false)) {
      FutureTask<StoreResource> rollingBack = new FutureTask<>(() -> gate.enter(true));
      new Thread(rollingBack).start();
      assertThat(rollingBack.get()).isNotNull();
    }
  }
}
