package com.dbw.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.AuditLog.Range;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link Encoder} wrote. */
final class Decoder {
  private final List<String> names = new ArrayList<>();
  private final ByteBuffer buffer;

  private Decoder(byte[] bytes) {
    this.buffer = ByteBuffer.wrap(bytes);
  }

  /** Verifies the checksum before anything is parsed, so that no damaged length is believed. */
  static <T> T unpack(byte[] packed, Function<Decoder, T> reader) throws IOException {
    try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(packed))) {
      return reader.apply(new Decoder(in.readAllBytes()));
    } catch (ZipException | EOFException | RuntimeException e) {
      throw new IOException("it is damaged", e);
    }
  }

  long number() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = buffer.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  int smallNumber() {
    return Math.toIntExact(number());
  }

  boolean flag() {
    return number() != 0;
  }

  @Nullable String textOrNull() {
    int length = smallNumber() - 1;
    if (length < 0) {
      return null;
    }
    String text = new String(buffer.array(), buffer.position(), length, UTF_8);
    buffer.position(buffer.position() + length);
    return text;
  }

  String text() {
    return Objects.requireNonNull(textOrNull());
  }

  @Nullable String nameOrNull() {
    int known = smallNumber();
    if (known > 0) {
      return names.get(known - 1);
    }
    String text = textOrNull();
    if (text != null) {
      names.add(text);
    }
    return text;
  }

  String name() {
    return Objects.requireNonNull(nameOrNull());
  }

  Instant time() {
    return Instant.ofEpochSecond(number(), number());
  }

  Range range() {
    return new Range(number(), number());
  }

  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (long left = number(); left > 0; left--) {
      items.add(item.get());
    }
    return items;
  }

  <T> @Nullable T optional(Supplier<T> present) {
    return flag() ? present.get() : null;
  }

  TableName tableName() {
    return new TableName(nameOrNull(), name());
  }

  Table table() {
    return new Table(
        name(),
        tableName(),
        list(() -> new Column(name(), name(), Column.Kind.valueOf(name()), smallNumber())),
        list(this::smallNumber),
        optional(this::tableName));
  }
}
