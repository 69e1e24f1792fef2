package com.dbw.copy;

import com.dbw.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Splits a stream at LF, CRLF or CR. Lines stay bytes, so that a payload reaches the table, and a
 * bad line the rejects, exactly as it came. One line's memory is bounded.
 */
final class LineReader {
  static final int LONGEST = 64 << 20;
  private static final int READ = 1 << 16;

  private final InputStream stream;
  private final String name;
  private byte[] buffer = new byte[2 * READ];
  private int filled;
  private int start;
  private int end;
  private int next;
  private long number;
  private boolean afterCr;
  private boolean tooLong;
  private boolean terminated;

  LineReader(InputStream stream, String name) {
    this.stream = stream;
    this.name = name;
  }

  /** Moves to the next line, and returns false if there is none. */
  boolean next() throws IOException {
    start = next;
    if (afterCr && (start < filled || fill()) && buffer[start] == '\n') {
      start++;
    }
    tooLong = false;
    int length = 0;
    do {
      length = lineEnd(start + length) - start;
      terminated = start + length < filled;
      tooLong |= length > LONGEST;
      if (tooLong && !terminated) {
        length = LONGEST;
        filled = start + length;
      }
    } while (!terminated && fill());
    end = start + Math.min(length, LONGEST);
    next = start + length + (terminated ? 1 : 0);
    afterCr = terminated && buffer[next - 1] == '\r';
    number++;
    skipByteOrderMark();
    return terminated || length > 0;
  }

  private int lineEnd(int from) {
    byte[] bytes = buffer;
    int limit = filled;
    for (int i = from; i < limit; i++) {
      if (bytes[i] <= '\r' && (bytes[i] == '\n' || bytes[i] == '\r')) {
        return i;
      }
    }
    return limit;
  }

  private boolean fill() throws IOException {
    if (buffer.length - filled < READ) {
      int kept = filled - start;
      byte[] room =
          kept + READ > buffer.length ? new byte[Math.min(2 * kept, LONGEST) + READ] : buffer;
      System.arraycopy(buffer, start, room, 0, kept);
      buffer = room;
      filled = kept;
      start = 0;
    }
    int count = stream.read(buffer, filled, READ);
    filled += Math.max(count, 0);
    return count >= 0;
  }

  /** On any line, since files get joined. */
  private void skipByteOrderMark() {
    if (startsWith(0xEF, 0xBB) && end - start > 2 && buffer[start + 2] == (byte) 0xBF) {
      start += 3;
    } else if (number == 1 && (startsWith(0xFF, 0xFE) || startsWith(0xFE, 0xFF))) {
      throw new UsageException("%s is in UTF-16. Save it as UTF-8.".formatted(name));
    }
  }

  private boolean startsWith(int first, int second) {
    return end - start > 1 && buffer[start] == (byte) first && buffer[start + 1] == (byte) second;
  }

  boolean isBlank() {
    int i = start;
    while (i < end && (buffer[i] == ' ' || buffer[i] == '\t')) {
      i++;
    }
    return i == end && !tooLong;
  }

  /** Tells whether the line went on beyond {@link #LONGEST}, where it was cut. */
  boolean isTooLong() {
    return tooLong;
  }

  /** Tells whether a line break ended the line, and not the end of the stream. */
  boolean isTerminated() {
    return terminated;
  }

  /** Tells whether not a byte has come yet. */
  boolean isUntouched() {
    return number == 0 && filled == 0;
  }

  long number() {
    return number;
  }

  /** Returns the bytes that hold the line, until the next one is read. */
  byte[] buffer() {
    return buffer;
  }

  int start() {
    return start;
  }

  int length() {
    return end - start;
  }

  byte[] content() {
    return Arrays.copyOfRange(buffer, start, end);
  }
}
