package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.sql.CannotCaptureException;
import java.io.ByteArrayInputStream;
import java.io.CharArrayReader;
import java.io.CharArrayWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.lang.reflect.Method;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One call of a statement's setter, which can be made again on other statements. */
final class Parameter {
  private static final int MAX_STREAM = 8 << 20;

  private final Method setter;
  private final @Nullable Object[] arguments;
  private boolean isRepeatable;

  /**
   * Keeps a call.
   *
   * @param toRepeat whether to read a stream into memory, so that it can be set more than once
   */
  Parameter(Method setter, Object[] given, boolean toRepeat) throws SQLException {
    this.setter = setter;
    this.arguments = given.clone();
    for (int i = 1; i < given.length; i++) {
      arguments[i] = snapshot(given[i]);
    }
    // Setting a large object may create one in the database, and its stream is not ours to read.
    boolean isLargeObject =
        given[1] instanceof Blob
            || given[1] instanceof Clob
            || (given[1] != null && setter.getName().toLowerCase(Locale.ROOT).endsWith("lob"));
    isRepeatable = toRepeat && !isLargeObject;
    if (isRepeatable && (given[1] instanceof InputStream || given[1] instanceof Reader)) {
      boolean hasLength = given.length > 2 && !setter.getName().equals("setObject");
      buffer(given[1], hasLength ? ((Number) given[2]).longValue() : -1);
    }
  }

  /** Applications reuse these between the entries of a batch. */
  @SuppressWarnings("JavaUtilDate") // JDBC's dates and times extend it.
  private static @Nullable Object snapshot(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return bytes.clone();
    } else if (value instanceof Date date) {
      return date.clone();
    }
    return value instanceof Calendar calendar ? calendar.clone() : value;
  }

  private void buffer(Object stream, long length) throws SQLException {
    int wanted = (int) (length < 0 ? MAX_STREAM + 1 : Math.min(length, MAX_STREAM + 1));
    try {
      if (stream instanceof InputStream bytes) {
        byte[] head = bytes.readNBytes(wanted);
        isRepeatable = head.length <= MAX_STREAM;
        arguments[1] =
            isRepeatable
                ? new Bytes(head)
                : new SequenceInputStream(new ByteArrayInputStream(head), bytes);
      } else {
        char[] head = read((Reader) stream, wanted);
        isRepeatable = head.length <= MAX_STREAM;
        arguments[1] = isRepeatable ? new Chars(head) : unread(head, (Reader) stream);
      }
    } catch (IOException e) {
      throw new SQLException("The stream of parameter " + arguments[0] + " cannot be read.", e);
    }
  }

  private static char[] read(Reader reader, int wanted) throws IOException {
    CharArrayWriter head = new CharArrayWriter();
    char[] block = new char[8192];
    while (head.size() < wanted) {
      int count = reader.read(block, 0, Math.min(block.length, wanted - head.size()));
      if (count < 0) {
        break;
      }
      head.write(block, 0, count);
    }
    return head.toCharArray();
  }

  private static Reader unread(char[] head, Reader rest) throws IOException {
    PushbackReader whole = new PushbackReader(rest, head.length);
    whole.unread(head);
    return whole;
  }

  /** Tells whether the call can be made after the first time. */
  boolean isRepeatable() {
    return isRepeatable;
  }

  /** Returns the value as it was given; null for {@code setNull}. */
  @Nullable Object value() {
    return setter.getName().equals("setNull") ? null : fresh(arguments[1]);
  }

  /** Makes the call for the first time. */
  void setOn(PreparedStatement statement, Object number) throws SQLException {
    @Nullable Object[] call = arguments.clone();
    call[0] = number;
    call[1] = fresh(call[1]);
    JdbcProxy.call(statement, setter, call);
  }

  void repeatOn(PreparedStatement statement, Object number) throws SQLException {
    CannotCaptureException.unless(
        isRepeatable, "a parameter is a Blob, a Clob or a stream of more than 8 MiB");
    setOn(statement, number);
  }

  private static @Nullable Object fresh(@Nullable Object value) {
    if (value instanceof Bytes bytes) {
      return bytes.again();
    }
    return value instanceof Chars chars ? chars.again() : value;
  }

  private static final class Bytes extends ByteArrayInputStream {
    Bytes(byte[] content) {
      super(content);
    }

    InputStream again() {
      return new ByteArrayInputStream(buf);
    }
  }

  private static final class Chars extends CharArrayReader {
    Chars(char[] content) {
      super(content);
    }

    Reader again() {
      return new CharArrayReader(buf);
    }
  }
}
