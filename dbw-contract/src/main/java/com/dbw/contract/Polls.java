package com.dbw.contract;

import com.dbw.internal.pipeline.Pipeline;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.concurrent.Phaser;

/**
 * The polls that a feed's readers have under way. A feed that is stopped does not wait for them,
 * and one that goes on could repair or number what a test does next.
 */
final class Polls {
  private final Phaser underWay = new Phaser(1);

  Pipeline.Input track(Pipeline.Input input) {
    AuditSource tracked =
        new AuditSource() {
          @Override
          public Batch poll(Duration wait) {
            underWay.register();
            try {
              return input.source().poll(wait);
            } finally {
              underWay.arriveAndDeregister();
            }
          }

          @Override
          public void shown(Batch batch) {
            input.source().shown(batch);
          }
        };
    return new Pipeline.Input(tracked, input.lens(), input.live());
  }

  /** To be called once the session is closed, so that a later poll cannot connect. */
  void awaitEnd() {
    underWay.arriveAndAwaitAdvance();
  }
}
