package com.dbw.copy;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import com.dbw.spi.EventTable.Entry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForeignInputTest {
  private static final String STREAM =
      "\"stream\":{\"source\":\"a\",\"semantics\":\"b\",\"name\":\"c\"}";
  private static final String NUMBERS = "\"lamport\":1,\"offset\":2,\"timestamp\":3";

  private static LineReader reader(byte[] bytes) {
    return new LineReader(new ByteArrayInputStream(bytes), "input");
  }

  /** Reads it as a second line, so that it does not start the buffer. */
  private static EventLine read(String line) throws IOException {
    LineReader reader = reader(("first\n" + line).getBytes(UTF_8));
    reader.next();
    reader.next();
    return EventLine.read(reader);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void linesSplitAsTheJdkSplitsThemHoweverTheBytesArrive(long seed) throws IOException {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 2000; i++) {
      text.append("é".repeat(random.nextInt(300) == 0 ? 200_000 : random.nextInt(3) * 20));
      text.append(List.of("\n", "\r\n", "\r", "").get(random.nextInt(4)));
    }
    LineReader reader =
        new LineReader(
            new ByteArrayInputStream(text.toString().getBytes(UTF_8)) {
              @Override
              public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, 1 + random.nextInt(seed % 2 == 0 ? 9 : length));
              }
            },
            "input");
    List<String> lines = new ArrayList<>();
    while (reader.next()) {
      lines.add(new String(reader.content(), UTF_8));
    }
    assertThat(lines).isEqualTo(text.toString().lines().toList());
  }

  @Test
  void aLinePastTheLimitIsCutAndTheNextIsRead() throws IOException {
    byte[] bytes = new byte[LineReader.LONGEST + 500_000];
    bytes[bytes.length - 2] = '\n';
    LineReader reader = reader(bytes);

    reader.next();
    assertThat(EventLine.read(reader).toString()).contains("longer than 64 MB");
    reader.next();
    assertThat(reader.content()).hasSize(1);
    assertThat(reader.isTooLong()).isFalse();
  }

  @Test
  void utf16IsRefusedByName() {
    assertThatThrownBy(reader("{}".getBytes(UTF_16))::next).hasMessageContaining("UTF-16");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "-1.50e3", "null", "true", "\"é\\\"}\"", "[ ]", "{\"payload\": [1, {}]}"})
  void aPayloadIsCutOutAsItStands(String payload) throws IOException {
    String usual = "{" + STREAM + "," + NUMBERS + ",\"payload\":" + payload + "}";
    String odd =
        "\uFEFF { \"payload\" : " + payload + " ,\"x\":[{}]," + NUMBERS + "," + STREAM + "} ";
    for (String line : List.of(usual, odd)) {
      Entry event = ((EventLine.Event) read(line)).entry();
      assertThat(new String(EventLine.write(event), UTF_8)).isEqualTo(usual);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [{STREAM,NUMBERS}]                              | not a JSON object
          {STREAM,NUMBERS}{}                              | more follows
          {STREAM,NUMBERS                                 | not one line of JSON
          {STREAM}                                        | no 'lamport'
          {STREAM,NUMBERS,"offset":"2"}                   | 'offset' is not a whole number
          {STREAM,NUMBERS,"offset":2.5}                   | 'offset' is not a whole number
          {STREAM,NUMBERS,"offset":9223372036854775808}   | 'offset' is not a whole number
          {NUMBERS,"stream":{"source":"\\ud800"}}         | 'stream.source' is not a valid string
          {STREAM,NUMBERS,"payload":DEEP}                 | nesting depth
          """)
  void aMalformedLineGetsItsReason(String form, String reason) throws IOException {
    String line =
        form.replace("STREAM", STREAM)
            .replace("NUMBERS", NUMBERS)
            .replace("DEEP", "[".repeat(20_000));
    assertThat(((EventLine.Malformed) read(line)).reason()).contains(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "film", "[]", "{name:film}", "{\"nam\":\"a\"}", "{\"name\":1}", "{}{}"})
  void aBadSubscriptionIsBadUsage(String text) {
    assertThatThrownBy(() -> Subscriptions.parse(text))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("One looks like");
  }
}
