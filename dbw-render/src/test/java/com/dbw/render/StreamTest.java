package com.dbw.render;

import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Operation;
import com.dbw.Output;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How every format treats its stream. */
class StreamTest {
  private static final Operation INSERT = insert(1, row(table("t", "id"), 1));

  static List<Function<OutputStream, Output>> formats() {
    return List.of(
        out -> new TextFormat(out, Style.plain()),
        out -> new LineFormat(out, Style.plain()),
        out -> new JsonFormat(out, false));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void passesOnWholeLinesWithoutWaitingForAFlush(Function<OutputStream, Output> format) {
    List<Character> endings = new ArrayList<>();
    Output output =
        format.apply(
            new ByteArrayOutputStream() {
              @Override
              public synchronized void write(byte[] bytes, int offset, int length) {
                endings.add((char) bytes[offset + length - 1]);
              }
            });
    for (int i = 0; i < 5000; i++) {
      output.operation(INSERT);
    }

    assertThat(endings).hasSizeGreaterThan(2).containsOnly('\n');
  }

  @ParameterizedTest
  @MethodSource("formats")
  void reportsAClosedStream(Function<OutputStream, Output> format) throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    Output output = format.apply(closed);
    output.operation(INSERT);

    assertThatThrownBy(output::finish).isInstanceOf(UncheckedIOException.class);
  }
}
