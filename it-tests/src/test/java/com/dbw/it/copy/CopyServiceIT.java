package com.dbw.it.copy;

import static com.dbw.it.copy.StandInService.Then.BREAK;
import static com.dbw.it.copy.StandInService.Then.END;
import static com.dbw.it.copy.StandInService.Then.KEEP_ALIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.copy.Copy;
import com.dbw.copy.EventSource;
import com.dbw.it.copy.StandInService.Answer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The event service's protocol, against a stand-in. */
class CopyServiceIT extends CopyTest {

  @Test
  void resumesAfterEveryKindOfBreak() throws IOException {
    try (StandInService earlier = new StandInService(new Answer(200, lines(0, 2), END))) {
      Copy copy = copy().subscribe("{\"semantics\":\"sem\"}").oneOff().build();
      copy.run(EventSource.service(earlier.url()));
    }
    try (StandInService service =
            new StandInService(
                new Answer(200, lines(2, 4) + "\n{\"stream\":{\"sou", BREAK),
                new Answer(200, lines(4, 5) + "{\"error\":\"disk full\",\"errorCode\":500}\n", END),
                new Answer(503, "", END),
                new Answer(200, lines(5, 6) + "{\"stream\":{\"sou", END),
                new Answer(200, lines(4, 8), KEEP_ALIVE));
        Running running =
            start(
                copy().subscribe("{\"semantics\":\"sem\"}"),
                copy -> copy.run(EventSource.service(service.url())))) {
      awaitCount(db, 8);
      running.copy().stop();

      assertThat(running.result().join()).isEqualTo(new Copy.Result(6, 2, 0, 0));
      String request =
          "POST {\"lowerBound\":{\"a\":N},\"subscriptions\":[{\"semantics\":\"sem\"}]}";
      assertThat(service.requests)
          .isEqualTo("13445".chars().mapToObj(n -> request.replace('N', (char) n)).toList());
      assertThat(messages).anyMatch(message -> message.contains("disk full (code 500)"));
    }
  }

  @Test
  void oneOffEndsWhenOnlyKeepAlivesCome() throws IOException {
    copy().build().run(input(lines(2, 3)));
    try (StandInService service =
        new StandInService(new Answer(200, lines(0, 2) + "nonsense\n" + lines(2, 4), KEEP_ALIVE))) {
      Copy.Result result =
          copy().oneOff().fromStart().build().run(EventSource.service(service.url()));

      assertThat(result).isEqualTo(new Copy.Result(3, 1, 1, 0));
      assertThat(service.requests)
          .containsExactly("POST {\"lowerBound\":{},\"subscriptions\":[{}]}");
    }
  }

  @Test
  void aRefusalEndsTheCopyWithTheServicesWords() throws IOException {
    try (StandInService service =
        new StandInService(new Answer(400, "{\"error\":\"bad bound\",\"errorCode\":400}", END))) {
      assertThatThrownBy(() -> copy().build().run(EventSource.service(service.url())))
          .hasMessageContaining("refuses: bad bound (code 400)");
    }
  }
}
